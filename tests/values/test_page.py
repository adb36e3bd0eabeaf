"""Values and counters in the page, as one file and from the server."""

import random

from support import FULL
from values.traces import COUNTER, DOUBLE, MARK, ValuedTrace, bits_of, requests
from view.case import PageCase, page


class Page(PageCase):
    @classmethod
    def setUpClass(cls):
        page.start()
        cls.addClassCleanup(page.close)

    def values(self, place):
        return dict(zip(page.texts(f"{place} .values dt"), page.texts(f"{place} .values dd")))

    def point_at_track(self, share):
        page.evaluate(f"""{{
            const canvas = document.getElementById('tracks-canvas');
            const box = canvas.getBoundingClientRect();
            canvas.dispatchEvent(new PointerEvent('pointermove',
                {{clientX: box.left + box.width * {share}, clientY: box.top + 20}}));
        }}""")
        return page.tooltip()

    def test_a_call_shows_its_values_as_text_and_a_counter_is_a_track(self):
        self.write("trace.ftrace", requests())
        self.view()
        self.assertEqual(page.texts("#tracks"), [])
        page.click("button:text-is('Timeline')")
        page.hover(3, 0.6)
        self.assertEqual(self.values("#tooltip"), {"op": "9", "Result": "-9"})
        page.clickAt(2, 0.92)
        self.assertEqual(self.values("#details"),
                         {"size": "9000", "request": r'"=1+1</script>\"\n\x1b[31m"'})
        self.assertRegex(page.text("#details .call"), "Ordinal#3.*Its calleesexecute")
        self.assertEqual([self.point_at_track(share)["Value"] for share in (0.1, 0.5, 0.95)],
                         ["15.5", "628", "1,126"])

    if FULL:
        def test_the_server_has_the_values_that_the_page_had_no_room_for(self):
            trace, chance = ValuedTrace(), random.Random(1)
            key, level = trace.key("id", role=MARK), trace.key("level", DOUBLE, COUNTER)
            texts = [chance.randbytes(120).hex() for _ in range(60_000)]
            for n, text in enumerate(texts):
                trace.value(level, bits_of(n))
                trace.call_with("handle", 1000 if n == 30_000 else 2000, {key: text})
            self.write_trace(trace)
            place = "#view=timeline&zoom=60000000-60001000"
            self.write_page()
            page.open(f"{self.dir}/page.html{place}")
            page.hover(1, 0.5)
            self.assertEqual(self.values("#tooltip"), {})
            self.assertIn("Only the slower calls have their values", page.text("#tooltip"))
            page.open(self.serve() + place)
            page.hover(1, 0.5)
            self.assertEqual(self.values("#tooltip"), {"id": f'"{texts[30_000]}"'})
            self.assertEqual(self.point_at_track(0.5)["Value"], "30,000")
