# Adds the adapter's calls to runtime/interp.c and runtime/meta.c. build.sh counts them.
/^#define CAML_INTERNALS/a #include "adapter.h"

/^ *caml_callback_depth++;/a adapter_push_handler();
/^ *Instruct(STOP):/a adapter_pop_handler();

# Every APPLY and APPTERM comes here, unless it overflows the stack.
/Fall through CHECK_SIGNALS/i adapter_enter(pc);
/^ *Instruct(GRAB):/a if (extra_args >= *pc) adapter_enter(pc + 1);
/^ *Instruct(APPTERM[123]\?):/a adapter_leave();
# A result is applied at once to any arguments that are left over.
/^ *Instruct(RETURN):/a adapter_leave(); if (extra_args > 0) adapter_enter(Code_val(accu));

/^ *Instruct(PUSHTRAP):/a adapter_push_handler();
/^ *Instruct(POPTRAP):/,/Next;/{
    /Next;/i adapter_pop_handler();
}
/^ *raise_notrace:/a adapter_raise();

/^ *caml_add_debug_info(/a adapter_forget_loaded_code();
