#include "libcalls/wrappers.h"

#include <string.h>

#include "libcalls.h"
#include "libcalls/backtrace.h"
#include "libcalls/choice.h"
#include "libcalls/layout.h"
#include "libcalls/signatures.h"
#include "log.h"
#include "loss.h"
#include "objects.h"
#include "plan.h"
#include "real.h"
#include "thread.h"

/* What the plugin would have put in the module. The signatures follow the descriptors, and the
 * names those. */
struct description {
    struct ftrace_module abi;
    struct ftrace_module_state state;
    struct ftrace_descriptor functions[];
};

struct builder {
    struct description *description;
    size_t size, count;
    struct signatures *signatures;
    char *next_text;
    struct site *sites;
    size_t site_count, sites_size;
    uint8_t *traits;
    struct module_place place;
    struct code_writer writer;
};

static bool has_wrappers;

static bool needs_wrapper(const struct library_function *function)
{
    return function->is_wanted && function->is_called;
}

static void add_text(struct builder *builder, ftrace_offset *field, const char *text)
{
    point(field, builder->next_text);
    builder->next_text = stpcpy(builder->next_text, text) + 1;
}

static void add_site(struct builder *builder, uintptr_t address, enum ftrace_site_kind kind)
{
    builder->sites[builder->site_count++] =
        (struct site){.address = address,
                      .function = (uint32_t)builder->count,
                      .kind = kind,
                      .is_wide = ARCH_SITE_PREFIXES && kind != FTRACE_SITE_EXIT};
}

static void add_function(struct builder *builder, struct library_function *function)
{
    static void *const backtrace_slot = (void *)backtrace_without_landings;
    char room[SHORT_NAME_SIZE];
    struct ftrace_descriptor *descriptor = &builder->description->functions[builder->count];
    add_text(builder, &descriptor->name, function->symbol);
    add_text(builder, &descriptor->short_name, choice_short_name(function->symbol, room));
    add_text(builder, &descriptor->file, function->library);

    struct wrapper wrapper = {
        .slot = strcmp(function->symbol, "backtrace") == 0 ? &backtrace_slot : function->slot,
        .call = wrapper_call,
        .leave = wrapper_leave_observed,
        .guard_end = function->guard_end,
        .observer = signatures_add(builder->signatures, function->symbol, descriptor),
    };
    memcpy(wrapper.code, wrapper_template, sizeof wrapper.code);
    uintptr_t address = builder->place.code[0].start + builder->count * sizeof wrapper;
    os_code_write(&builder->writer, address, &wrapper, sizeof wrapper);
    function->wrapper = address + (function->guard_end ? WRAPPER_GUARD : 0);

    bool is_timed = choice_treatment(function->symbol) == TREAT_TIMED;
    add_site(builder, address + WRAPPER_ENTRY_SITE,
             is_timed ? FTRACE_SITE_ENTER : FTRACE_SITE_LEAF);
    if (is_timed)
        add_site(builder, address + WRAPPER_EXIT_SITE, FTRACE_SITE_EXIT);
    builder->traits[builder->count++] = (is_timed ? SOME_MAY_CALL : SOME_CALL_NOTHING) |
                                        (function->is_taken ? SOME_ARE_UNSEEN : 0) |
                                        (function->is_missed ? SOME_ARE_MISSED : 0);
}

static bool allocate(struct builder *builder, size_t count, size_t text_size)
{
    builder->size = sizeof(struct description) + count * sizeof(struct ftrace_descriptor) +
                    signatures_size(count) + text_size;
    builder->sites_size = count * (2 * sizeof *builder->sites + 1);
    builder->description = os_allocate(builder->size);
    builder->sites = os_allocate(builder->sites_size);
    uintptr_t here = (uintptr_t)wrapper_template;
    if (!builder->description || !builder->sites ||
        !os_allocate_code(count * WRAPPER_SIZE, here, here, here, &builder->place.code[0]))
        return false;
    struct description *description = builder->description;
    description->abi.abi_version = FTRACE_ABI_VERSION;
    point(&description->abi.functions_begin, description->functions);
    point(&description->abi.functions_end, description->functions + count);
    point(&description->abi.state, &description->state);
    builder->signatures = (struct signatures *)(description->functions + count);
    signatures_begin(builder->signatures, count);
    builder->place.values = &builder->signatures->table;
    builder->next_text = (char *)builder->signatures + signatures_size(count);
    builder->traits = (uint8_t *)(builder->sites + 2 * count);
    return true;
}

static struct module *give_up(const struct builder *builder, enum loss loss)
{
    const struct code_range *code = builder->place.code;
    if (builder->description)
        os_free(builder->description, builder->size);
    if (builder->sites)
        os_free(builder->sites, builder->sites_size);
    if (code->start)
        os_free((void *)code->start, code->end - code->start);
    loss_add(loss);
    return NULL;
}

/* Or a call site's first call would take the time of two page faults. */
static void touch_landings(void)
{
    enum { SMALLEST_PAGE = 4096 };
    for (size_t i = 0; i < LANDINGS; i += SMALLEST_PAGE / LANDING_SIZE) {
        landings[i].exit += 0;
        (void)*(const volatile uint8_t *)&landing_code[i * LANDING_SIZE];
    }
}

struct module *wrappers_make(struct module *importer, struct library_function *functions,
                             size_t count)
{
    size_t needed = 0, text_size = 0;
    for (const struct library_function *each = functions; each < functions + count; each++) {
        if (!needs_wrapper(each))
            continue;
        needed++;
        text_size += 2 * strlen(each->symbol) + strlen(each->library) + SHORT_NAME_SIZE + 3;
    }
    if (!needed)
        return NULL;
    struct builder builder = {.place = {.path = importer->place.path,
                                        .code_count = 1,
                                        .table_start = importer->place.table_start,
                                        .table_end = importer->place.table_end}};
    if (!allocate(&builder, needed, text_size))
        return give_up(&builder, LOSS_MEMORY);
    const struct code_range *code = builder.place.code;
    os_code_open(&builder.writer, code);
    for (struct library_function *each = functions; each < functions + count; each++)
        if (needs_wrapper(each))
            add_function(&builder, each);
    if (!os_code_close(&builder.writer))
        return give_up(&builder, LOSS_CODE_NOT_WRITABLE);

    module_add(&builder.description->abi, &builder.place);
    struct module *module = builder.description->state.runtime;
    if (!module)
        return give_up(&builder, LOSS_MEMORY);
    if (!has_wrappers)
        touch_landings();
    has_wrappers = true;
    module->importer = importer;
    module->made[MADE_CODE] = (struct module_memory){(void *)code->start, code->end - code->start};
    module->made[MADE_DESCRIPTION] = (struct module_memory){builder.description, builder.size};
    module->sites = builder.sites;
    module->sites_size = builder.sites_size;
    module->site_count = builder.site_count;
    module->entry_traits = builder.traits;
    module_take_ids(module);
    PUBLISH(module->is_prepared, true);
    return module;
}

/* An observer stays for later recordings, where it finds its values off. */
void wrappers_observe(const struct module *module, const struct recording *recording)
{
    const struct wrapper *wrappers = (const struct wrapper *)module->place.code[0].start;
    const void *const observed = wrapper_call_observed;
    struct code_writer writer = {0};
    for (size_t i = 0; recording->sink->keeps_values && i < module->function_count; i++) {
        struct catalog_entry entry = module_function(module, i);
        if (!wrappers[i].observer || wrappers[i].call == observed ||
            !recording->sink->keeps_values(recording, &entry))
            continue;
        if (!writer.range)
            os_code_open(&writer, module->place.code);
        if (writer.is_direct || os_is_alone())
            os_code_write(&writer, (uintptr_t)&wrappers[i].call, &observed, sizeof observed);
    }
    if (writer.range && !os_code_close(&writer))
        loss_add(LOSS_CODE_NOT_WRITABLE);
}

bool wrappers_has(const struct module *importer, void *const *slot)
{
    for (const struct module *module = modules; module; module = module->next) {
        const struct wrapper *wrappers = (const void *)module->place.code[0].start;
        for (size_t i = 0;
             module->abi && module->importer == importer && i < module->function_count; i++)
            if (wrappers[i].slot == slot)
                return true;
    }
    return false;
}

static const struct module *module_holding(uintptr_t address)
{
    for (const struct module *module = modules; module; module = module->next)
        if (module->abi && module->importer && address >= module->place.code[0].start &&
            address < module->place.code[0].end)
            return module;
    return NULL;
}

void wrappers_log_landing(struct thread *thread, void *argument)
{
    const struct landing *landing = argument;
    const struct module *module = module_holding(landing->exit);
    if (!module || !thread->stream.is_open || thread->recording != plan_in_force->recording)
        return;
    struct blob_landing blob = {
        (uintptr_t)landing_code + (size_t)(landing - landings) * LANDING_SIZE, LANDING_SIZE,
        landing->return_address,
        module->first_id + (landing->exit - module->place.code[0].start) / WRAPPER_SIZE};
    log_pause(thread);
    log_blob(thread, BLOB_LANDING, &(struct blob_part){&blob, sizeof blob}, 1);
    log_resume(thread);
}

void wrappers_log_old_landings(struct thread *thread)
{
    static const struct recording *told;
    const struct recording *recording = plan_in_force->recording;
    if (!recording || !recording->wants_code || recording == told)
        return;
    told = recording;
    for (size_t i = 0; has_wrappers && i < LANDINGS; i++)
        if (landings[i].exit)
            wrappers_log_landing(thread, &landings[i]);
}

/* A wrapper unwinds as the template does. libgcc takes the start of the code from `bases`. */
static const void *find_frame(void *address, void **bases)
{
    enum { FUNCTION = 2 };
    const void *(*find)(const void *, void **) =
        real_function(WHICH__Unwind_Find_FDE, __builtin_return_address(0));
    const void *entry = find(wrapper_template, bases);
    bases[FUNCTION] = (void *)((uintptr_t)address & -(uintptr_t)WRAPPER_SIZE);
    return entry;
}

void *libcalls_frame_finder(const void *address)
{
    /* Nearly every frame is in some object, and then no list of ours need be read. */
    if (!has_wrappers || object_holding(address, &(struct object){0}))
        return NULL;
    return module_holding((uintptr_t)address) ? find_frame : NULL;
}
