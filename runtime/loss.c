#include "loss.h"

static _Atomic uint32_t losses;
static _Atomic uint32_t *_Atomic report;

void loss_add(enum loss loss)
{
    losses |= loss;
    _Atomic uint32_t *word = report;
    if (word)
        *word |= loss;
}

uint32_t loss_all(void)
{
    return losses;
}

void loss_report_to(_Atomic uint32_t *word)
{
    report = word;
    *word |= losses;
}
