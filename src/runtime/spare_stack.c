#include "runtime/spare_stack.h"

#include <locale.h>

#include "base/arch.h"
#include "base/macros.h"
#include "runtime/lock.h"

/* Pages that are never touched cost nothing. */
static _Alignas(16) char stack[256 * 1024];
static THREAD_LOCAL bool is_on_it;

ARCH_STACK_CALL(call_on_stack);

/*
 * The lock keeps signals away. The kernel would take the thread to have left its signal stack, and
 * start the next handler on top of the one that is running.
 */
void on_spare_stack(void (*work)(void *data), void *data)
{
	KEEP_ERRNO();
	RESULTS_LOCKED();
	locale_t locale;

	if (is_on_it) {
		work(data);
		return;
	}
	/* strerror() allocates in any other locale. This one is a constant of the C library's. */
	locale = uselocale(newlocale(LC_ALL_MASK, "C", NULL));
	is_on_it = true;
	call_on_stack(data, work, stack + sizeof(stack));
	is_on_it = false;
	uselocale(locale);
}
