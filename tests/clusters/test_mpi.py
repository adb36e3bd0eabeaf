"""Four ranks of real Open MPI, on this machine alone."""

import json
import os
from pathlib import Path

from export.otf2 import read_archive
from support import FTRACE, Case

# mpirun listens on every interface whatever it is told, so it gets a network with only loopback.
ALONE = ["unshare", *["--map-root-user"] * (os.geteuid() != 0), "--net",
         "sh", "-ec", 'PATH=$PATH:/sbin ip link set lo up; exec "$@"', "sh"]
# It has no remote launcher, and the ranks talk through shared memory.
SETTINGS = {"plm": "isolated", "oob_tcp_if_include": "lo", "pml": "ob1", "btl": "self,vader",
            "osc": "sm", "btl_vader_single_copy_mechanism": "none", "if_base_do_not_resolve": "1",
            "mpi_yield_when_idle": "1"}
FILES = [f"trace.rank{rank}.ftrace" for rank in range(4)]


class OpenMpi(Case):
    def setUp(self):
        super().setUp()
        self.build(Path(__file__).parent / "programs" / "steps.c", cc="mpicc.openmpi")

    def mpirun(self, *command):
        environment = {f"OMPI_MCA_{key}": value for key, value in SETTINGS.items()}
        return self.sh([*ALONE, "mpirun.openmpi", "--allow-run-as-root", "--oversubscribe",
                        "--bind-to", "none", "-n", "4", FTRACE, *command],
                       env={**environment, "HWLOC_COMPONENTS": "-gl,-opencl",
                            "TMPDIR": str(self.dir)})

    def report(self, *options):
        return json.loads(self.sh([FTRACE, "report", "--format", "json", *options]).stdout)

    def test_record_writes_a_file_for_each_rank_and_every_reader_knows_them(self):
        self.assertEqual(self.mpirun("record", "--", "./prog").stdout, "sum 30\n")
        self.assertEqual(sorted(path.name for path in self.dir.glob("*.ftrace")), FILES)
        rows = {row["name"]: row for row in self.report("--time", "cpu")["functions"]}
        compute = rows["compute"]
        self.assertEqual([compute[key] for key in ("calls", "least_calls", "mean_calls",
                                                   "greatest_calls", "lagging_rank")],
                         [65, 5, 16.25, 50, 2])
        self.assertGreater(compute["greatest_exclusive_ns"], 4 * compute["least_exclusive_ns"])
        self.assertEqual((rows["print"]["least_calls"], rows["print"]["most_calls_rank"]), (0, 0))

        self.sh([FTRACE, "export", *reversed(FILES), "-o", "job.otf2"])
        archive = read_archive(self.dir / "job.otf2")
        self.assertEqual(archive.processes, [f"prog, rank {rank}" for rank in range(4)])
        self.assertEqual([archive.by_location[rank]["compute"] for rank in range(4)], [5, 5, 50, 5])

    def test_profile_tells_waits_from_work(self):
        result = self.mpirun("profile", "--", "./prog")
        self.assertEqual(result.stdout.count("CPU share"), 1)
        report = self.report()
        self.assertEqual((report["lagging_rank"], report["lagging_function"]), (2, None))
        self.assertTrue(any(rank["mpi_ns"] for rank in report["ranks"]))
        self.assertRegex(self.sh([FTRACE, "report"]).stdout, "Rank 2 of 4 lags: .* outside MPI")
