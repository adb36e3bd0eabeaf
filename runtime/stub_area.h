/* Generates the stubs that a module's sites lead to. Heavy code, under the process lock. */
#ifndef FTRACE_STUB_AREA_H
#define FTRACE_STUB_AREA_H

#include "module.h"
#include "plan.h"

/* The stub that counts lies this far behind a gate. */
#define STUB_GATE_SPAN 32

/* The area that serves the plan, made now if it is new. NULL, with a loss, if it cannot be. */
struct stub_area *stub_area_for(struct module *module, const struct plan *plan);
/* False if they cannot be made. */
bool stub_area_add_detours(const struct module *module, struct stub_area *area);

/* The site when it is on, and leads to its stub in the area. */
static inline struct site_goal stub_area_goal(const struct module *module,
                                              const struct stub_area *area, size_t index)
{
    return (struct site_goal){
        .address = module->sites[index].address,
        .stub = area->code.start + area->places[index].offset,
        .state = area->places[index].is_row ? SITE_JUMP : SITE_CALL,
        .is_wide = module->sites[index].is_wide,
        .detour = area->detours.start + index * ARCH_DETOUR_SIZE,
    };
}

#endif
