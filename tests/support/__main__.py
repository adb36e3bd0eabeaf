"""Runs test files as `python3 -m unittest` does, but tells ctest when any test was skipped."""

import sys
import unittest

SKIPPED = 77  # SKIP_RETURN_CODE in tests/CMakeLists.txt

result = unittest.main(module=None, exit=False).result
for test, reason in result.skipped:
    print(f"skipped {test}: {reason}", file=sys.stderr)
if not result.wasSuccessful() or not (result.testsRun or result.skipped):
    sys.exit(1)
sys.exit(SKIPPED if result.skipped else 0)
