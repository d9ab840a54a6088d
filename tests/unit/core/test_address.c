#include "../unit.h"

#include <arpa/inet.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "objects/address.h"

static struct address_text spelled;

static struct address_format format_of(const char *provider, uint32_t format, size_t length)
{
	return address_format_of(&(struct fi_info){ .addr_format = format, .src_addrlen = length },
				 provider);
}

static void test_strings_are_pointers_except_on_shm(void **state)
{
	const struct address_format psm3 = format_of("psm3", FI_ADDR_STR, 0);
	const struct address_format shm = format_of("shm", FI_ADDR_STR, 0);
	const char *const pointers[] = { "fi_addr_psmx3://1:2:3", "fi_addr_psmx3://4:5:6" };
	static const char packed[] = "fi_shm://first\0fi_shm://second";

	(void)state;
	assert_ptr_equal(address_next(&psm3, &pointers[1], &spelled), pointers + 2);
	assert_string_equal(spelled.text, "4:5:6");
	assert_ptr_equal(address_next(&shm, address_next(&shm, packed, &spelled), &spelled),
			 packed + sizeof(packed));
	assert_string_equal(spelled.text, "second");
	assert_null(address_next(&psm3, packed, &spelled));
}

static void test_an_opaque_address_needs_a_length_that_can_be_read(void **state)
{
	const struct address_format unknown = format_of("ucx", FI_FORMAT_UNSPEC, 0);
	const struct address_format known = format_of("efa", FI_ADDR_EFA, 4);
	const size_t page = (size_t)getpagesize();
	char *end = (char *)mmap(NULL, 2 * page, PROT_READ | PROT_WRITE,
				 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) +
		    page;

	(void)state;
	assert_int_equal(mprotect(end, page, PROT_NONE), 0);
	end[-2] = (char)0xfe;
	assert_null(address_next(&unknown, end - 4, &spelled));
	assert_ptr_equal(address_next(&known, end - 4, &spelled), end);
	assert_string_equal(spelled.text, "0000fe00");
	assert_null(address_next(&known, end - 3, &spelled));
}

static void test_a_long_address_is_a_digest_of_all_its_bytes(void **state)
{
	char name[1024] = { 1 };
	const struct address_text first = address_spell(name, sizeof(name));

	(void)state;
	assert_int_equal(strlen(first.text), 17);
	assert_string_equal(address_spell(name, sizeof(name)).text, first.text);
	name[sizeof(name) - 1] = 1;
	assert_string_not_equal(address_spell(name, sizeof(name)).text, first.text);
}

/* Returns the end of an address with two links, of which the first is @length long. */
static char *write_lnx(char *at, size_t length)
{
	const int32_t links = 2;

	memcpy(at + 64, &links, sizeof(links));
	at += 72;
	for (int32_t i = 0; i < links; i++, length = 16) {
		memcpy(at + 64, &length, sizeof(length));
		at += 72 + length;
	}
	return at;
}

static void test_lnx_addresses_differ_in_length(void **state)
{
	const struct address_format lnx = format_of("lnx", FI_FORMAT_UNSPEC, 0);
	static char array[2048];
	char *second = write_lnx(array, 17), *end = write_lnx(second, 40);

	(void)state;
	assert_ptr_equal(address_next(&lnx, array, &spelled), second);
	assert_ptr_equal(address_next(&lnx, second, &spelled), end);
	assert_string_equal(spelled.text, address_spell(second, (size_t)(end - second)).text);
	assert_null(address_next(&lnx, end, &spelled));
}

static void test_a_source_address_names_an_endpoint_only_with_a_port(void **state)
{
	const struct address_format tcp = format_of("tcp", FI_SOCKADDR_IN, 0);
	struct sockaddr_in address = { .sin_family = AF_INET };

	(void)state;
	assert_false(address_is_complete(&tcp, &address, sizeof(address)));
	address.sin_port = htons(7001);
	assert_true(address_is_complete(&tcp, &address, sizeof(address)));
	assert_false(address_is_complete(&tcp, NULL, 0));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_strings_are_pointers_except_on_shm),
		cmocka_unit_test(test_an_opaque_address_needs_a_length_that_can_be_read),
		cmocka_unit_test(test_a_long_address_is_a_digest_of_all_its_bytes),
		cmocka_unit_test(test_lnx_addresses_differ_in_length),
		cmocka_unit_test(test_a_source_address_names_an_endpoint_only_with_a_port),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
