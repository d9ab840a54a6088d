#include <string.h>

#include "../unit.h"
#include "ops/arguments.h"
#include "ops/call.h"

static struct tagged_sendmsg_arguments seen;

static ssize_t provider_tsendmsg(struct fid_ep *ep, const struct fi_msg_tagged *msg, uint64_t flags)
{
	seen = (struct tagged_sendmsg_arguments){ ep, msg, flags };
	return -FI_EAGAIN;
}

static void saved_arguments_are_changed_and_passed_on_later(void **state)
{
	struct fid_ep ep;
	const struct fi_msg_tagged msg = { .tag = 7 };
	union arguments given = { .tagged_sendmsg = { &ep, &msg, FI_MORE | FI_COMPLETION } };
	union arguments saved = given;

	(void)state;
	memset(&given, 0, sizeof(given));
	*arguments_post_flags(OP_tagged_sendmsg, &saved) &= ~FI_MORE;
	assert_ptr_equal(saved.fid, &ep);
	assert_int_equal(arguments_pass(OP_tagged_sendmsg, &saved, (void *)provider_tsendmsg),
			 -FI_EAGAIN);
	assert_ptr_equal(seen.ep, &ep);
	assert_ptr_equal(seen.msg, &msg);
	assert_int_equal(seen.flags, FI_COMPLETION);
}

static void post_flags_are_found_in_every_op_that_has_them(void **state)
{
	size_t checked = 0;

	(void)state;
	for_each_op(op) {
		union arguments arguments;
		struct call call = { .op = op, .arguments = &arguments };

		if (!op_has_field(op, FIELD_post_flags))
			continue;
		memset(&arguments, 0, sizeof(arguments));
		*arguments_post_flags(op, &arguments) = FI_MORE | FI_FENCE;
		call_describe(&call);
		assert_int_equal(call.hot.post_flags, FI_MORE | FI_FENCE);
		checked++;
	}
	assert_true(checked > 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(saved_arguments_are_changed_and_passed_on_later),
		cmocka_unit_test(post_flags_are_found_in_every_op_that_has_them),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
