/* Reads the options, and puts the steps in plugin.h into GCC's pipeline. */
#include "plugin.h"

#include <plugin-version.h>

#include "classes.h"
#include "gcc_triple.h"
#include "paths.h"
#include "values.h"

namespace ftrace
{

ftrace_options options;
const ftrace_target *target;

namespace
{

struct Step {
    const char *name;
    unsigned (*run)(function *body);
    pass_positioning_ops side;
    const char *neighbour;
};

const Step steps[] = {
    {"ftrace_unwind", prepare_unwinding, PASS_POS_INSERT_BEFORE, "omplower"},
    {"ftrace_place", place_sites, PASS_POS_INSERT_AFTER, "ompexp"},
    {"ftrace_early_inlined", remove_inlined_sites, PASS_POS_INSERT_AFTER, "einline"},
    {"ftrace_early_weights", discount_sites, PASS_POS_INSERT_AFTER, "local-fnsummary"},
    {"ftrace_inlined", remove_inlined_sites, PASS_POS_INSERT_BEFORE, "ehdisp"},
    {"ftrace_loops", copy_loops, PASS_POS_INSERT_AFTER, "loopinit"},
    {"ftrace_chains", keep_chains, PASS_POS_INSERT_BEFORE, "tailc"},
    {"ftrace_landings", mark_unwinding, PASS_POS_INSERT_BEFORE, "resx"},
    {"ftrace_fuse", fuse_sites, PASS_POS_INSERT_AFTER, "optimized"},
    {"ftrace_table", assign_site_table, PASS_POS_INSERT_AFTER, "ftrace_fuse"},
};

class StepPass : public gimple_opt_pass
{
  public:
    explicit StepPass(const Step &step)
        : gimple_opt_pass({GIMPLE_PASS, step.name, OPTGROUP_NONE, TV_PLUGIN_RUN, 0, 0, 0, 0, 0}, g),
          step(step)
    {
    }

    opt_pass *clone() override { return new StepPass(step); }
    unsigned execute(function *body) override { return seen_error() ? 0 : step.run(body); }

  private:
    const Step &step;
};

class MarksPass : public rtl_opt_pass
{
  public:
    MarksPass()
        : rtl_opt_pass({RTL_PASS, "ftrace_marks", OPTGROUP_NONE, TV_PLUGIN_RUN, 0, 0, 0, 0, 0}, g)
    {
    }

    unsigned execute(function *) override
    {
        move_marks_to_their_calls();
        return 0;
    }
};

void summarise()
{
    discount_all_sites();
    find_chains();
}

/* Runs while the summaries for the whole-unit inliner are made, and so before LTO writes them. */
class WeightsPass : public ipa_opt_pass_d
{
  public:
    WeightsPass()
        : ipa_opt_pass_d({IPA_PASS, "ftrace_weights", OPTGROUP_NONE, TV_PLUGIN_RUN, 0, 0, 0, 0, 0},
                         g, summarise, nullptr, nullptr, nullptr, nullptr, nullptr, 0, nullptr,
                         nullptr)
    {
    }
};

/* No event comes between the end of parsing and the removal of unused functions. */
void (*front_end_parse_file)();

void parse_and_describe()
{
    if (TYPE_PRECISION(ptr_type_node) != 64 || BYTES_BIG_ENDIAN)
        fatal_error(UNKNOWN_LOCATION, "ftrace: " FTRACE_UNFIT_ABI);
    front_end_parse_file();
    allow_inlining();
    if (!seen_error() && !flag_syntax_only && !in_lto_p)
        describe_functions();
}

/* Unlike any event, this hook also sees the declarations of templates. */
void (*target_insert_attributes)(tree declaration, tree *attributes);

void on_attributes(tree declaration, tree *attributes)
{
    drop_purity_attributes(declaration, attributes);
    target_insert_attributes(declaration, attributes);
}

/* Each, since GCC resets its flags as it enters or leaves a function that has its own. */
void on_parsing(void *, void *)
{
    forbid_folding();
}

void on_definition(void *declaration, void *)
{
    forbid_folding();
    forget_purity(static_cast<tree>(declaration));
}

void on_gate(void *runs, void *)
{
    const char *name = current_pass->name ? current_pass->name : "";
    /* Partial inlining could inline a function's entry, and leave its exit behind. */
    if (options.skip_inlined && strstr(name, "fnsplit"))
        *static_cast<bool *>(runs) = false;
    /* To combine stack adjustments could make an open frame seem deeper than an UNWIND site. */
    if (strcmp(name, "csa") == 0 && has_unwind_site(cfun))
        *static_cast<bool *>(runs) = false;
}

/* GCC's own check also compares the paths that it was configured with, which packagers rewrite. */
bool fits(const plugin_gcc_version *running)
{
    ftrace_gcc_triple ours = ftrace_gcc_triple_in(gcc_version.configuration_arguments);
    ftrace_gcc_triple theirs = ftrace_gcc_triple_in(running->configuration_arguments);
    if (strcmp(running->basever, gcc_version.basever) == 0 && strcmp(ours.text, theirs.text) == 0)
        return true;
    fprintf(stderr,
            "ftrace: the back end is for GCC %s %s, and this is GCC %s %s.\n"
            "        Rebuild ftrace with cmake -DFTRACE_EXTRA_GCC=%s\n",
            gcc_version.basever, ours.text, running->basever, theirs.text, ftrace_gcc_driver());
    return false;
}

bool read_options(const plugin_name_args *arguments)
{
    for (int i = 0; i < arguments->argc; i++) {
        const plugin_argument &argument = arguments->argv[i];
        if (char *problem = ftrace_options_apply(&options, argument.key, argument.value)) {
            error_at(UNKNOWN_LOCATION, "ftrace: %s", problem);
            free(problem);
            return false;
        }
    }
    return true;
}

void read_prefix_maps()
{
    for (unsigned i = 0; i < save_decoded_options_count; i++) {
        const cl_decoded_option &option = save_decoded_options[i];
        if (option.opt_index != OPT_ffile_prefix_map_ && option.opt_index != OPT_fdebug_prefix_map_)
            continue;
        if (const char *equals = strrchr(option.arg, '='))
            ftrace_path_add_map(std::string(option.arg, equals).c_str(), equals + 1);
    }
}

void install(const char *plugin)
{
    static plugin_info about = {FTRACE_VERSION, "Adds ftrace's sites: see ftrace(1)."};
    register_callback(plugin, PLUGIN_INFO, nullptr, &about);
    register_callback(plugin, PLUGIN_FINISH_PARSE_FUNCTION, on_definition, nullptr);
    register_callback(plugin, PLUGIN_START_PARSE_FUNCTION, on_parsing, nullptr);
    register_callback(plugin, PLUGIN_PRE_GENERICIZE, on_parsing, nullptr);
    register_callback(plugin, PLUGIN_OVERRIDE_GATE, on_gate, nullptr);
    watch_variables(plugin);
    const int every_instance = 0;
    for (const Step &step : steps) {
        register_pass_info position = {new StepPass(step), step.neighbour, every_instance,
                                       step.side};
        register_callback(plugin, PLUGIN_PASS_MANAGER_SETUP, nullptr, &position);
    }
    register_pass_info weights = {new WeightsPass, "fnsummary", 1, PASS_POS_INSERT_AFTER};
    register_callback(plugin, PLUGIN_PASS_MANAGER_SETUP, nullptr, &weights);
    register_pass_info marks = {new MarksPass, "vartrack", 1, PASS_POS_INSERT_BEFORE};
    register_callback(plugin, PLUGIN_PASS_MANAGER_SETUP, nullptr, &marks);
    target_insert_attributes = targetm.insert_attributes;
    targetm.insert_attributes = on_attributes;
    front_end_parse_file = lang_hooks.parse_file;
    lang_hooks.parse_file = parse_and_describe;
}

} // namespace
} // namespace ftrace

int plugin_init(plugin_name_args *arguments, plugin_gcc_version *version)
{
    using namespace ftrace;
    if (!fits(version) || !read_options(arguments))
        return 1;
    target = ftrace_target_for(FTRACE_GCC_TRIPLE);
    if (!target) {
        error_at(UNKNOWN_LOCATION, "ftrace: code for %s cannot be traced: build without the plugin",
                 FTRACE_GCC_TRIPLE);
        return 1;
    }
    if (options.args.count && !target->values) {
        error_at(UNKNOWN_LOCATION, "ftrace: %s", FTRACE_NO_VALUES);
        return 1;
    }
    read_prefix_maps();
    forbid_red_zone();
    install(arguments->base_name);
    return 0;
}
