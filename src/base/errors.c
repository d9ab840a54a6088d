#include "base/errors.h"

#include <rdma/fi_errno.h>

#include "base/macros.h"

/* clang-format off */
#define SYSTEM(name) { name, #name }
#define FABRIC(name) { FI_##name, #name }
/* clang-format on */

/* The last two are newer than the oldest headers that lfi builds with. */
const struct error_name error_names[] = {
	SYSTEM(EPERM),
	SYSTEM(ENOENT),
	SYSTEM(EINTR),
	SYSTEM(EIO),
	SYSTEM(E2BIG),
	SYSTEM(EBADF),
	SYSTEM(EAGAIN),
	SYSTEM(ENOMEM),
	SYSTEM(EACCES),
	SYSTEM(EFAULT),
	SYSTEM(EBUSY),
	SYSTEM(ENODEV),
	SYSTEM(EINVAL),
	SYSTEM(EMFILE),
	SYSTEM(ENOSPC),
	SYSTEM(ENOSYS),
	SYSTEM(EWOULDBLOCK),
	SYSTEM(ENOMSG),
	SYSTEM(ENODATA),
	SYSTEM(EPROTO),
	SYSTEM(EOVERFLOW),
	SYSTEM(EMSGSIZE),
	SYSTEM(ENOPROTOOPT),
	SYSTEM(EOPNOTSUPP),
	SYSTEM(EADDRINUSE),
	SYSTEM(EADDRNOTAVAIL),
	SYSTEM(ENETDOWN),
	SYSTEM(ENETUNREACH),
	SYSTEM(ECONNABORTED),
	SYSTEM(ECONNRESET),
	SYSTEM(ENOBUFS),
	SYSTEM(EISCONN),
	SYSTEM(ENOTCONN),
	SYSTEM(ESHUTDOWN),
	SYSTEM(ETIMEDOUT),
	SYSTEM(ECONNREFUSED),
	SYSTEM(EHOSTDOWN),
	SYSTEM(EHOSTUNREACH),
	SYSTEM(EALREADY),
	SYSTEM(EINPROGRESS),
	SYSTEM(EREMOTEIO),
	SYSTEM(ECANCELED),
	SYSTEM(EKEYREJECTED),
	FABRIC(EOTHER),
	FABRIC(ETOOSMALL),
	FABRIC(EOPBADSTATE),
	FABRIC(EAVAIL),
	FABRIC(EBADFLAGS),
	FABRIC(ENOEQ),
	FABRIC(EDOMAIN),
	FABRIC(ENOCQ),
	FABRIC(ECRC),
	FABRIC(ETRUNC),
	FABRIC(ENOKEY),
	FABRIC(ENOAV),
	FABRIC(EOVERRUN),
	FABRIC(ENORX),
	{ FI_ENORX + 1, "ENOMR" },
	{ FI_ENORX + 2, "EFIREWALLADDR" },
};
const size_t error_name_count = ARRAY_SIZE(error_names);

const char *error_name(int number)
{
	for (size_t i = 0; i < error_name_count; i++) {
		if (error_names[i].number == number)
			return error_names[i].name;
	}
	return NULL;
}
