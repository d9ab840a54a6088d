#include "objects/copy.h"

#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/random.h"
#include "objects/descriptors.h"
#include "objects/granted.h"

#define KEY_TRIES 16

bool copy_read_safely(void *to, struct post_segment from)
{
	KEEP_ERRNO();
	const struct iovec local = { to, from.bytes }, remote = { from.start, from.bytes };
	struct region_facts region;

	if (from.desc && descriptors_find(&region, from, 0, NULL) && region.is_on_device &&
	    !region.is_closed)
		return false;
	return process_vm_readv(getpid(), &local, 1, &remote, 1, 0) == (ssize_t)from.bytes;
}

/* A device's buffer need not come with a descriptor. */
static bool read_segment(uint8_t *to, struct post_segment from, bool may_be_on_device)
{
	if (!from.bytes)
		return true;
	return may_be_on_device ? copy_read_safely(to, from) : !!memcpy(to, from.start, from.bytes);
}

static bool gather(uint8_t *to, const struct post *post, bool may_be_on_device, bool *has_desc)
{
	for (enum post_part part = 0; part < PART_RESULT; part++) {
		for (size_t i = 0; i < post_segment_count(post, part); i++) {
			const struct post_segment segment = post_segment(post, part, i);

			if (!read_segment(to, segment, may_be_on_device))
				return false;
			to += segment.bytes;
			*has_desc |= segment.desc != NULL;
		}
	}
	return true;
}

/* Programs count their keys from 0 or take addresses, so lfi's have the top bit set. */
static uint64_t unlikely_key(size_t key_size)
{
	static uint64_t drawn;
	const uint32_t unused_bits = key_size && key_size < 8 ? 64 - 8 * (uint32_t)key_size : 1;

	return (random_mix(RELAXED_ADD(&drawn, RANDOM_STEP)) | BIT(63)) >> unused_bits;
}

static bool register_copy(struct copy *copy, const struct object *endpoint)
{
	const struct object *domain = object_above(endpoint, KIND_DOMAIN);
	const struct granted *granted = endpoint->granted;
	int result = -FI_ENOKEY;

	for (int i = 0; result == -FI_ENOKEY && i < KEY_TRIES; i++)
		result = REAL(mr_reg, domain->fid)(
			domain->fid, copy->bytes, copy->size, FI_SEND | FI_WRITE, 0,
			unlikely_key(granted->key_size), 0, &copy->region, NULL);
	if (result)
		copy->region = NULL;
	while (endpoint->parent->kind == KIND_ENDPOINT) /* an alias has no bindings */
		endpoint = endpoint->parent;
	return !result &&
	       (!(granted->mr_mode & FI_MR_ENDPOINT) ||
		(!fi_mr_bind(copy->region, endpoint->fid, 0) && !fi_mr_enable(copy->region)));
}

bool copy_make(struct copy *copy, struct post *post, const struct object *endpoint, enum miss *miss)
{
	KEEP_ERRNO();
	const size_t main_size = post_outbound_bytes(post, PART_MAIN);
	const size_t size = main_size + post_outbound_bytes(post, PART_COMPARE);
	const struct granted *granted = endpoint->granted;
	bool has_desc = false;
	void *desc;

	*copy = (struct copy){ size && granted ? malloc(size) : NULL, size, NULL };
	*miss = MISS_NO_COPY;
	if (!granted || !copy->bytes) {
		copy->size = 0;
		return !size;
	}
	if (!gather(copy->bytes, post, granted->caps & FI_HMEM, &has_desc))
		*miss = MISS_DEVICE;
	if (*miss == MISS_DEVICE ||
	    (has_desc && (granted->mr_mode & FI_MR_LOCAL) && !register_copy(copy, endpoint))) {
		copy_free(copy);
		return false;
	}
	desc = copy->region ? fi_mr_desc(copy->region) : NULL;
	if (main_size)
		post_replace(post, PART_MAIN, copy->bytes, desc);
	if (size > main_size)
		post_replace(post, PART_COMPARE, copy->bytes + main_size, desc);
	return true;
}

static void deregister(struct copy *copy)
{
	KEEP_ERRNO();

	if (copy->region)
		fi_close(&copy->region->fid);
	copy->region = NULL;
}

void copy_before_close(struct copy *copy, const struct object *endpoint)
{
	if (MEMBER(endpoint->granted, mr_mode) & FI_MR_ENDPOINT)
		deregister(copy);
}

void copy_free(struct copy *copy)
{
	deregister(copy);
	free(copy->bytes);
	*copy = (struct copy){ NULL, 0, NULL };
}
