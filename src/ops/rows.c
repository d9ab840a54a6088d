#include "ops/rows.h"

#define MR_DMABUF_FLAG BIT(40) /* FI_MR_DMABUF, since 1.20 */

/* struct fi_mr_dmabuf, since 1.20: it takes the place of the iov in struct fi_mr_attr. */
struct dmabuf_region {
	int fd;
	uint64_t offset;
	size_t len;
	void *base_addr;
};

uint64_t datatype_size(uint32_t datatype)
{
	/* In the order of enum fi_datatype, up to 2.x's FI_FLOAT8_E5M2. */
	static const uint8_t sizes[] = {
		1,  1,	2, 2, 4, 4, 8, 8, 4, 8, 8, 16, sizeof(long double), 2 * sizeof(long double),
		16, 16, 2, 2, 1, 1,
	};

	return datatype < ARRAY_SIZE(sizes) ? sizes[datatype] : 0;
}

uint64_t region_bytes(const struct fi_mr_attr *attr, uint64_t flags)
{
	const struct dmabuf_region *regions;
	uint64_t bytes = 0;

	if (!attr)
		return 0;
	if (!(flags & MR_DMABUF_FLAG))
		return iov_bytes(attr->mr_iov, attr->iov_count);
	regions = (const void *)attr->mr_iov;
	for (size_t i = 0; regions && i < attr->iov_count; i++)
		bytes += regions[i].len;
	return bytes;
}

const void *region_start(const struct fi_mr_attr *attr, uint64_t flags)
{
	return attr && !(flags & MR_DMABUF_FLAG) ? iov_start(attr->mr_iov, attr->iov_count) : NULL;
}

uint64_t port_number(const char *service)
{
	uint64_t port = 0;

	for (; service && *service; service++) {
		if (*service < '0' || *service > '9')
			return 0;
		port = port * 10 + (uint64_t)(*service - '0');
	}
	return port;
}
