#include "output/decode.h"

#include <limits.h>
#include <rdma/fabric.h>
#include <stdlib.h>

#include "base/errors.h"

/*
 * Each list is indexed by value or by bit, with "-" for a gap. Lists of words, unlike arrays of
 * pointers, need no relocation when a process starts.
 */
#define LOW_BITS                                                                                \
	"- MSG RMA TAGGED ATOMIC MULTICAST COLLECTIVE - READ WRITE RECV SEND REMOTE_READ "      \
	"REMOTE_WRITE - - MULTI_RECV REMOTE_CQ_DATA MORE PEEK TRIGGER FENCE - - COMPLETION "    \
	"INJECT INJECT_COMPLETE TRANSMIT_COMPLETE DELIVERY_COMPLETE AFFINITY COMMIT_COMPLETE "  \
	"MATCH_COMPLETE - - - - PEER_TRANSFER - - - - AV_USER_ID - PEER - - - HMEM - RMA_PMEM " \
	"SOURCE_ERR LOCAL_COMM REMOTE_COMM SHARED_AV - - RMA_EVENT "

static const char flag_bits[] = LOW_BITS "- DISCARD CLAIM";
static const char cap_bits[] = LOW_BITS "SOURCE NAMED_RX_CTX DIRECTED_RECV";
static const char bind_bits[] = LOW_BITS "- - SELECTIVE_COMPLETION";
static const char atomic_ops[] =
	"MIN MAX SUM PROD LOR LAND BOR BAND LXOR BXOR ATOMIC_READ "
	"ATOMIC_WRITE CSWAP CSWAP_NE CSWAP_LE CSWAP_LT CSWAP_GE CSWAP_GT MSWAP";
static const char datatypes[] =
	"INT8 UINT8 INT16 UINT16 INT32 UINT32 INT64 UINT64 FLOAT DOUBLE "
	"FLOAT_COMPLEX DOUBLE_COMPLEX LONG_DOUBLE LONG_DOUBLE_COMPLEX INT128 "
	"UINT128 FLOAT16 BFLOAT16 FLOAT8_E4M3 FLOAT8_E5M2";
static const char classes[] = "UNSPEC FABRIC DOMAIN EP SEP RX_CTX SRX_CTX TX_CTX STX_CTX PEP "
			      "INTERFACE AV MR EQ CQ CNTR WAIT POLL CONNREQ MC NIC AV_SET";
static const char commands[] = "GETFIDFLAG SETFIDFLAG GETOPSFLAG SETOPSFLAG ALIAS GETWAIT ENABLE "
			       "BACKLOG GET_RAW_MR MAP_RAW_MR UNMAP_KEY QUEUE_WORK CANCEL_WORK "
			       "FLUSH_WORK REFRESH DUP GETWAITOBJ GET_VAL SET_VAL EXPORT_FID";

static const struct {
	char prefix[16];
	const char *names;
} enumerations[] = {
	[STYLE_DATATYPE] = { "FI_", datatypes },
	[STYLE_CLASS] = { "FI_CLASS_", classes },
	[STYLE_ENDPOINT] = { "FI_EP_", "UNSPEC MSG DGRAM RDM" },
	[STYLE_CQ_FORMAT] = { "FI_CQ_FORMAT_", "UNSPEC CONTEXT MSG DATA TAGGED" },
	[STYLE_WAIT_OBJECT] = { "FI_WAIT_", "NONE UNSPEC SET FD MUTEX_COND YIELD POLLFD" },
	[STYLE_COMMAND] = { "FI_", commands },
	[STYLE_OUT_EVENT] = { "FI_", "NOTIFY CONNREQ CONNECTED SHUTDOWN MR_COMPLETE AV_COMPLETE "
				     "JOIN_COMPLETE" },
};

/* The word at @index, or NULL. */
static const char *find_name(const char *names, uint64_t index)
{
	for (; index && names; index--) {
		names = strchr(names, ' ');
		if (names)
			names++;
	}
	return names && *names != '-' ? names : NULL;
}

static void add_name(struct text *text, const char *prefix, const char *name)
{
	text_add(text, prefix);
	text_add_bytes(text, name, strcspn(name, " "));
}

static void add_enumerator(struct text *text, const char *prefix, const char *names, uint64_t value)
{
	const char *name = find_name(names, value);

	if (name)
		add_name(text, prefix, name);
	else
		text_add_decimal(text, value);
}

static void add_bits(struct text *text, const char *names, uint64_t value)
{
	const char *separator = "";
	uint64_t unnamed = 0;

	if (!value)
		text_add(text, "0");
	for (; value; value &= value - 1) {
		const uint32_t bit = (uint32_t)__builtin_ctzll(value);
		const char *name = find_name(names, bit);

		if (!name) {
			unnamed |= BIT(bit);
			continue;
		}
		text_add(text, separator);
		add_name(text, "FI_", name);
		separator = "|";
	}
	if (unnamed) {
		text_add(text, separator);
		text_add_hex(text, unnamed);
	}
}

void decode_error(struct text *text, uint64_t number)
{
	const char *name = number <= INT_MAX ? error_name((int)number) : NULL;

	if (name)
		add_name(text, "FI_", name);
	else
		text_add_decimal(text, number);
}

void decode_value(struct text *text, enum field_style style, uint64_t value)
{
	switch (style) {
	case STYLE_DECIMAL:
		text_add_decimal(text, value);
		break;
	case STYLE_SIGNED:
		text_add_signed(text, (int64_t)value);
		break;
	case STYLE_ADDRESS:
	case STYLE_OUT_ADDRESS:
		if (value == FI_ADDR_UNSPEC)
			text_add(text, "any");
		else if (value >> 32)
			text_add_hex(text, value);
		else
			text_add_decimal(text, value);
		break;
	case STYLE_FLAGS:
		add_bits(text, flag_bits, value);
		break;
	case STYLE_CAPS:
		add_bits(text, cap_bits, value);
		break;
	case STYLE_BIND_FLAGS:
		add_bits(text, bind_bits, value);
		break;
	case STYLE_ATOMIC:
		add_enumerator(text, "FI_", atomic_ops, (uint32_t)value);
		text_add(text, ":");
		add_enumerator(text, "FI_", datatypes, value >> 32);
		break;
	case STYLE_VERSION:
		text_add_decimal(text, FI_MAJOR(value));
		text_add(text, ".");
		text_add_decimal(text, FI_MINOR(value));
		break;
	case STYLE_OUT_ERROR:
		/* It should be positive, but shm has some negative, and the program sees that. */
		if ((int32_t)value < 0)
			text_add(text, "-");
		decode_error(text, (uint64_t)llabs((int32_t)value));
		break;
	case STYLE_OUT_INT:
		text_add_signed(text, (int32_t)value);
		break;
	default:
		if (style < ARRAY_SIZE(enumerations) && enumerations[style].names)
			add_enumerator(text, enumerations[style].prefix, enumerations[style].names,
				       value);
		else
			text_add_hex(text, value);
	}
}
