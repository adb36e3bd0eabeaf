/* Chains of indirect tail calls: a long one, one inside another, and some that end in untraced
 * code. When optimised they are jumps, and must give the edges of calls. */
typedef long handler(long left);
handler even, odd, nested, forward, library;
static handler *volatile table[] = {even, odd}, *volatile target = library;

void between(void) {}
void callback(void) {}

long even(long left)
{
    return left ? table[1](left - 1) : 7;
}

long odd(long left)
{
    return table[0](left - 1);
}

__attribute__((no_instrument_function, noinline)) long library(long left)
{
    callback();
    callback();
    return left;
}

long forward(long left)
{
    return target(left);
}

static handler *volatile to_forward = forward, *volatile to_nested = nested;

long nested(long left)
{
    long inner = table[0](4);
    between();
    return left ? to_nested(left - 1) : to_forward(inner);
}

int main(void)
{
    long sum = even(1000);
    for (int i = 0; i < 3; i++) {
        sum += to_forward(1);
        between();
    }
    sum += to_nested(2);
    between();
    return sum != 17;
}
