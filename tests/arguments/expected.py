"""What programs/kinds.c and kinds.cpp must show, whatever built them."""

from arguments.common import Address, call

C = [
    call(-42, a=6, b=-7),
    call(-2**63 + 1134, tiny=-128, byte=255, half=-3, word=2**32 - 1, least=-2**63 + 1000,
         most=2**64 - 1, seventh=7, eighth=-8, ninth=9),
    call(False, yes=True, no=False),
    call(9.75, single=1.5, twice=-0.25, wide=8.5),
    call(-0.1, wide=0.1),
    call(str(-3 * 2**100), small=-3, large=str(2**100)),
    call("BELOW", known="GREEN", unknown=3, named="HUGE"),
    call("bc", literal="text", local="abc", none=None, bytes=None),
    call(between=4, after=7),
    call(3, count=1, shaky=2),
    call(1, ignored=99),
    call(42, count=1),
    call(0, depth=0), call(1, depth=1), call(3, depth=2),
    call(),
    call(0),
]

CXX = [
    call("shortxxa\\x00b", copy="short", shared="x" * 256 + "...", moved="a\\x00b"),
    call("ole", view="whole", shared="", after=2),
    call(296, number=-4, real=2.5, op="store", text="by reference", out=1),
    call(this=Address(), seed=4),
    call(this=Address(), sides=4, name="square"),
    call("square2", this=Address(), times=2),
    call("store", op="load"),
    call(1, right_name=1, arg2=2),
    call(True, any=True),
    call(15, by=5),
    call(3, rest1=1, rest2="two", rest3=3.0),
    call(code=7),
    call(0, code=0),
    call(0),
]
