#include "output/spell.h"

#include "base/value.h"
#include "output/decode.h"

/* Each name follows its value, or the number of its bit. They are not all in every header. */
static const char *names_of(enum hint_kind kind)
{
	switch (kind) {
	case HINT_ADDRESS_FORMAT:
		return "0=FORMAT_UNSPEC 1=SOCKADDR 2=SOCKADDR_IN 3=SOCKADDR_IN6 4=SOCKADDR_IB "
		       "8=ADDR_MLX 9=ADDR_STR 10=ADDR_PSMX2 11=ADDR_IB_UD 12=ADDR_EFA 13=ADDR_PSMX3 "
		       "14=ADDR_OPX 15=ADDR_CXI 16=ADDR_UCX 17=SOCKADDR_IP";
	case HINT_THREADING:
		return "0=THREAD_UNSPEC 1=THREAD_SAFE 2=THREAD_FID 3=THREAD_DOMAIN "
		       "4=THREAD_COMPLETION 5=THREAD_ENDPOINT";
	case HINT_PROGRESS:
		return "0=PROGRESS_UNSPEC 1=PROGRESS_AUTO 2=PROGRESS_MANUAL "
		       "3=PROGRESS_CONTROL_UNIFIED";
	case HINT_RESOURCES:
		return "0=RM_UNSPEC 1=RM_DISABLED 2=RM_ENABLED";
	case HINT_AV:
		return "0=AV_UNSPEC 1=AV_MAP 2=AV_TABLE";
	case HINT_ORDER:
		return "0=ORDER_RAR 1=ORDER_RAW 2=ORDER_RAS 3=ORDER_WAR 4=ORDER_WAW 5=ORDER_WAS "
		       "6=ORDER_SAR 7=ORDER_SAW 8=ORDER_SAS 16=ORDER_DATA 32=ORDER_RMA_RAR "
		       "33=ORDER_RMA_RAW 34=ORDER_RMA_WAR 35=ORDER_RMA_WAW 36=ORDER_ATOMIC_RAR "
		       "37=ORDER_ATOMIC_RAW 38=ORDER_ATOMIC_WAR 39=ORDER_ATOMIC_WAW";
	case HINT_CALL_FLAGS:
		return "35=RESCAN 54=PROV_ATTR_ONLY 55=NUMERICHOST 57=SOURCE";
	case HINT_MODE:
		return "51=BUFFERED_RECV 52=CONTEXT2 53=RESTRICTED_COMP 54=NOTIFY_FLAGS_ONLY "
		       "55=LOCAL_MR 56=RX_CQ_DATA 57=ASYNC_IOV 58=MSG_PREFIX 59=CONTEXT";
	case HINT_MR_MODE:
		return "0=MR_BASIC 1=MR_SCALABLE 2=MR_LOCAL 3=MR_RAW 4=MR_VIRT_ADDR 5=MR_ALLOCATED "
		       "6=MR_PROV_KEY 7=MR_MMU_NOTIFY 8=MR_RMA_EVENT 9=MR_ENDPOINT 10=MR_HMEM "
		       "11=MR_COLLECTIVE 12=MR_XPU_DESC";
	default:
		return NULL;
	}
}

/* False, and nothing is added, if @value has no name. */
static bool add_name(struct text *text, const char *before, const char *names, uint64_t value)
{
	for (struct span rest = span_of(names); rest.start;) {
		struct span name = span_split(&rest, " ");
		uint64_t number;

		if (parse_number(span_split(&name, "="), &number) || number != value)
			continue;
		text_add(text, before);
		text_add(text, "FI_");
		text_add_bytes(text, name.start, name.length);
		return true;
	}
	return false;
}

static void add_bits(struct text *text, const char *names, uint64_t value)
{
	for (uint32_t bit = 0; bit < 64; bit++)
		if ((value & BIT(bit)) && add_name(text, text->length ? "|" : "", names, bit))
			value &= ~BIT(bit);
	if (value) {
		text_add(text, text->length ? "|" : "");
		text_add_hex(text, value);
	}
	text_add(text, text->length ? "" : "0");
}

struct spelling spell_number(enum hint_kind kind, uint64_t value)
{
	static const uint8_t styles[] = {
		[HINT_NUMBER] = STYLE_DECIMAL,	  [HINT_HEX] = STYLE_HEX,
		[HINT_VERSION] = STYLE_VERSION,	  [HINT_CAPS] = STYLE_CAPS,
		[HINT_ENDPOINT] = STYLE_ENDPOINT, [HINT_OP_FLAGS] = STYLE_FLAGS,
		[HINT_OBJECT] = STYLE_HEX,
	};
	const char *names = names_of(kind);
	struct spelling out = { "" };
	struct text text = TEXT_IN(out.text);

	if (!names)
		decode_value(&text, styles[kind], value);
	else if (hint_is_bits(kind))
		add_bits(&text, names, value);
	else if (!add_name(&text, "", names, value))
		text_add_decimal(&text, value);
	return out;
}

struct spelling spell_hint(const struct hint *hint)
{
	const enum hint_kind kind = hint->field->kind;
	const char *space = kind == HINT_ADDRESS ? strchr(hint->text, ' ') : NULL;
	struct spelling out = { "" };

	if (kind != HINT_STRING && kind != HINT_ADDRESS)
		return spell_number(kind, hint->number);
	text_add(&TEXT_IN(out.text), space ? space + 1 : hint->text);
	return out;
}

struct spelling spell_error(uint64_t number)
{
	struct spelling out = { "" };

	decode_error(&TEXT_IN(out.text), number);
	return out;
}

struct spelling spell_modes(const struct process_domain *domain)
{
	struct spelling out = { "" };
	struct text text = TEXT_IN(out.text);

	text_add(&text, spell_number(HINT_THREADING, domain->threading).text);
	text_add(&text, ", mode ");
	text_add(&text, spell_number(HINT_MODE, domain->mode).text);
	text_add(&text, ", mr_mode ");
	text_add(&text, spell_number(HINT_MR_MODE, domain->mr_mode).text);
	return out;
}
