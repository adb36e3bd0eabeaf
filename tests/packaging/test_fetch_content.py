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
            add_compile_options(-Werror -Wdeclaration-after-statement)
            set(CMAKE_C_FLAGS -fsanitize=address)
            include(FetchContent)
            FetchContent_Declare(ftrace GIT_REPOSITORY file://{repository} GIT_TAG main)
            FetchContent_MakeAvailable(ftrace)
            set(CMAKE_C_FLAGS "")
            add_executable(sanitized app.c)
            ftrace_instrument(sanitized)
            target_compile_options(sanitized PRIVATE -fsanitize=address)
            target_link_options(sanitized PRIVATE -fsanitize=address)
            install(TARGETS sanitized)""", "-DCMAKE_C_COMPILER=gcc", "-DCMAKE_BUILD_TYPE=Debug")
        self.sh("cmake --build out && cmake --install out --prefix installed")
        self.assertEqual([path.name for path in self.dir.glob("installed/*/*")], ["sanitized"])

        built = self.dir / "out" / "_deps" / "ftrace-build"
        major = self.sh("gcc -dumpversion").stdout.strip().split(".")[0]
        self.assertEqual({path.name for path in built.glob("lib/ftrace/**/*.so")},
                         {"ftrace.so", f"ftrace-gcc-{major}.so", "libftrace.so"})
        self.assertIn("-O3", (built / "own" / "build.ninja").read_text())
