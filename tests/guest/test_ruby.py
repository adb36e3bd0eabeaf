"""The Ruby adapter, in Debian's Ruby."""

import json
import re
from collections import Counter

from .common import PROGRAMS, StockCase


class Ruby(StockCase):
    vm, script_name = "ruby", "script.rb"

    def test_counts_are_a_tracepoints(self):
        theirs = json.loads(self.sh([self.vm, PROGRAMS / "library.rb", "count"]).stdout)
        expected = Counter({tuple(place): calls for place, calls in theirs})
        del expected[next(place for place in expected if place[0] == "disable")]
        self.record(self.vm, PROGRAMS / "library.rb", options=["--guest", "ruby"])
        counted = Counter()
        for row in self.json("report", "--under", "Object#work")["functions"]:
            name = re.sub(r"^(block).*|^[^#.]*[#.]", r"\1", row["name"])
            counted[name, row["file"], row["line"] or 0] += row["calls"]
        self.assertGreater(len(expected), 200)
        self.assertEqual(counted, expected)

    def test_methods_blocks_and_c_functions_are_named_as_ruby_writes_them(self):
        self.record(self.vm, self.script("""
            module Geometry
              class Shape
                def self.make = new
                def area = 2.times { side }
                def side; end
                alias edge side
              end
            end
            def work(shape, odd) = (shape.make.area; shape.new.edge; odd.quirk)
            odd = Object.new
            def odd.quirk; end
            work(Geometry::Shape, odd)""").name, options=["--guest", "ruby"])
        self.assertEqual(self.calls("--under", "Object#work"), {
            "Object#work": 1, "Geometry::Shape.make": 1, "Class#new": 2, "Geometry::Shape#area": 1,
            "BasicObject#initialize": 2, "Integer#times": 1, "block in Geometry::Shape#area": 2,
            "Geometry::Shape#side": 3, "(object).quirk": 1})
        work = self.rows()["Object#work"]
        self.assertEqual((work["file"], work["line"]), (str(self.dir / "script.rb"), 10))

    def test_every_way_out_of_a_frame_leaves_the_stack_right(self):
        self.trace("""
            def after; end
            def raises(n) = n == 0 ? Integer("no") : [1].each { raises(n - 1) }
            def throws = [1].each { throw :out }
            def returns = [1].each { [2].each { return } }
            def forever = [1].each { forever }
            def top
              begin; raises(3); rescue ArgumentError; after; end
              catch(:out) { throws }; after
              returns; after
              loop { [1].each { break }; break }; after
              begin; forever; rescue SystemStackError; end
            end
            top
            after""")
        self.assertEqual(self.stacks("Object#after"),
                         [["Object#after"]] + [["Object#top", "Object#after"]] * 4)

    def test_fibers_keep_their_own_stacks(self):
        self.trace("""
            def leaf; end
            def produce(out) = 3.times { out << leaf }
            def consume = (values = Enumerator.new { produce(_1) }; 3.times { values.next; leaf })
            def abandoned = Fiber.yield
            def fresh = leaf
            consume
            30.times { Fiber.new { abandoned }.resume; GC.start; Fiber.new { fresh }.resume }""")
        self.assertEqual(self.callers("Object#leaf"), {
            "block in Object#produce": 3, "block in Object#consume": 3, "Object#fresh": 30})
        self.assertEqual({tuple(stack) for stack in self.stacks("Object#fresh")},
                         {("block", "Object#fresh")})
        self.assertEqual(self.calls()["Object#produce"], 1)

    def test_threads_and_processes(self):
        self.trace("""
            def leaf = Thread.pass
            def work(n) = (leaf while (n -= 1) >= 0)
            Process.wait fork { work(10) }
            Thread.new { sleep }.tap { Thread.pass until _1.stop? }.kill.join
            3.times { Array.new(3) { Thread.new { work(100) } }.each(&:join) }
            system RbConfig.ruby, "-e", "def other; end; other" """)
        self.assertEqual(self.callers("Object#leaf"), {"Object#work": 910})
        self.assertEqual((self.calls()["Object#other"], self.complete()), (1, True))

    def test_collected_classes_pass_on_no_name_and_are_not_kept_alive(self):
        result = self.trace("""
            alive = ObjectSpace::WeakMap.new
            60.times do |i|
              name = i.even? ? :Alpha : :Beta
              Object.const_set(name, Class.new { def work; end }).new.work
              alive[Object.send(:remove_const, name)] = true
              i % 10 == 0 ? GC.compact : GC.start
            end
            p alive.keys.size < 10""")
        self.assertEqual(result.stdout, "true\n")
        self.assertEqual([self.calls()[name] for name in ("Alpha#work", "Beta#work")], [30, 30])

    def test_the_program_sees_its_own_settings_and_runs_nothing_more(self):
        self.write("mine.rb", "puts 'required'")
        self.assert_unchanged("""
            p $LOAD_PATH, $LOADED_FEATURES, ENV.select { _1 =~ /RUBY/ }, Object.constants.sort, $!
            class Loud
              %i[name to_s inspect hash].each { |name| define_singleton_method(name) { p name } }
              def work; end
            end
            Loud.new.work""", env={"RUBYOPT": "-r./mine"})

    def test_a_ruby_that_runs_no_script_ends_as_it_would(self):
        for arguments in ["-v"], ["-wc", self.script("1")], ["-e", "def ("], ["missing.rb"]:
            plain = self.sh([self.vm, *arguments], status=None)
            traced = self.record(self.vm, *arguments, options=["--guest", "ruby"],
                                 status=plain.returncode)
            self.assertEqual(traced.stdout, plain.stdout)
            self.assertTrue(traced.stderr.startswith(plain.stderr + "ftrace: "), traced.stderr)

    def test_other_hooks_come_and_go_beside_the_adapter(self):
        self.trace("""
            def work; end
            set_trace_func(proc {}); work; set_trace_func(nil); work
            TracePoint.new(:call) {}.enable { work }
            work""")
        self.assertEqual((self.calls()["Object#work"], self.complete()), (4, True))

    def test_another_ractor_marks_the_trace(self):
        self.trace("Ractor.new { 1 }.take", status=125)
        self.assertFalse(self.complete())

    def test_the_adapters_time_is_taken_out(self):
        self.assert_own_time_is_taken_out("def empty; end\n50000.times { empty }", "Object#empty")
