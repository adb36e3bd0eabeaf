static int helper(int x)
{
    return x + 1;
}

int library_work(int times)
{
    int sum = 0;
    while (times-- > 0)
        sum = helper(sum);
    return sum;
}
