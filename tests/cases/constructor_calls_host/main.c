/* A library calls in while this module is not yet, and no longer, initialised. */
static volatile int served;

void host_service(void)
{
    served++;
}

int main(void)
{
    host_service();
    return served != 2;
}
