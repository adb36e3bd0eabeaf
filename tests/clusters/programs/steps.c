/* Each rank computes and then waits for the others, five times. Rank 2 has ten times the work. */
#include <mpi.h>
#include <stdio.h>
#include <time.h>

static void compute(void)
{
    for (clock_t end = clock() + CLOCKS_PER_SEC / 250; clock() < end;)
        for (volatile int i = 0; i < 20000; i++)
            continue;
}

static int exchange(int value)
{
    int sum;
    MPI_Allreduce(&value, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    return sum;
}

static void print(int sum)
{
    printf("sum %d\n", sum);
}

int main(int count, char **arguments)
{
    int rank, sum = 0;
    MPI_Init(&count, &arguments);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int step = 0; step < 5; step++) {
        for (int i = 0; i < (rank == 2 ? 10 : 1); i++)
            compute();
        sum += exchange(rank);
    }
    if (rank == 0)
        print(sum);
    return MPI_Finalize();
}
