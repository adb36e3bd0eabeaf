from pathlib import Path

PROGRAMS = Path(__file__).parent / "programs"
