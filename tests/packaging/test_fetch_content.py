"""ftrace built as a part of another project."""

import shutil

from support import ROOT, Case

from .consumer import check_cmake_consumer


class FetchContent(Case):
    def test_a_git_url_gives_what_find_package_does(self):
        repository = self.dir / "ftrace"
        shutil.copytree(ROOT, repository,
                        ignore=shutil.ignore_patterns(".git", "build", "build-*", "node_modules"))
        self.sh("cd ftrace && git init -q -b main && git add . && "
                "git -c user.name=test -c user.email=test@example.com commit -qm ftrace")
        check_cmake_consumer(self, f"""
            include(FetchContent)
            FetchContent_Declare(ftrace GIT_REPOSITORY file://{repository} GIT_TAG main)
            FetchContent_MakeAvailable(ftrace)""", "-DCMAKE_C_COMPILER=gcc",
                             "-DFTRACE_CLANG_VERSIONS=")
