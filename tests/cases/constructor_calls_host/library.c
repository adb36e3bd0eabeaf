/* Uninstrumented. It calls the program before the program's constructors, and after its
 * destructors. */
void host_service(void);

__attribute__((constructor)) static void start(void)
{
    host_service();
}
__attribute__((destructor)) static void stop(void)
{
    host_service();
}
