#include "sample/windows/encoding.h"

#include <string.h>

#include "base/memory.h"

enum { LONGEST = 15, REX_W = 8, REX_R = 4, REX_X = 2, REX_B = 1 };

/* What follows each opcode. `m` is a ModRM operand. Immediates have one byte (b), two (w), three
 * (e), two or four (z), or up to eight (v); in capitals, they come after a ModRM operand. `j` and
 * `J` are a short and a long jump, `a` an address, `t` a group whose first two have an immediate,
 * `p` a prefix, `x` a vector prefix, and `!` no instruction. */
static const char plain[] = "mmmmbz!!mmmmbz!."
                            "mmmmbz!!mmmmbz!!"
                            "mmmmbzp!mmmmbzp!"
                            "mmmmbzp!mmmmbzp!"
                            "pppppppppppppppp"
                            "................"
                            "!!xmppppzZbB...."
                            "jjjjjjjjjjjjjjjj"
                            "BZ!Bmmmmmmmmmmmm"
                            "..........!....."
                            "aaaa....bz......"
                            "bbbbbbbbvvvvvvvv"
                            "BBw.xxBZe.w..b!."
                            "mmmm!!!.mmmmmmmm"
                            "jjjjbbbbJJ!j...."
                            "p.pp..tt......mm";
static const char escaped[] = "mmmm!.....!.!m.B"
                              "mmmmmmmmmmmmmmmm"
                              "mmmm!!!!mmmmmmmm"
                              "......!.m!B!!!!!"
                              "mmmmmmmmmmmmmmmm"
                              "mmmmmmmmmmmmmmmm"
                              "mmmmmmmmmmmmmmmm"
                              "BBBBmmm.mm!!mmmm"
                              "JJJJJJJJJJJJJJJJ"
                              "mmmmmmmmmmmmmmmm"
                              "...mBmmm...mBmmm"
                              "mmmmmmmmmmBmmmmm"
                              "mmBmBBBm........"
                              "mmmmmmmmmmmmmmmm"
                              "mmmmmmmmmmmmmmmm"
                              "mmmmmmmmmmmmmmmm";

/* With room to read past the end, which is checked last. */
struct reader {
    uint8_t bytes[3 * LONGEST];
    unsigned at, rex;
    bool is_short, has_short_address;
};

static int64_t read_signed(struct reader *reader, unsigned size)
{
    uint64_t value = 0;
    memcpy(&value, reader->bytes + reader->at, size);
    reader->at += size;
    return size ? (int64_t)(value << (64 - 8 * size)) >> (64 - 8 * size) : 0;
}

static void read_prefixes(struct reader *reader)
{
    for (uint8_t byte; reader->at < LONGEST && plain[byte = reader->bytes[reader->at]] == 'p';
         reader->at++) {
        reader->rex = byte >> 4 == 4 ? byte : 0;
        reader->is_short |= byte == 0x66;
        reader->has_short_address |= byte == 0x67;
    }
}

/* Returns what follows it. */
static char read_opcode(struct reader *reader, unsigned *opcode)
{
    uint8_t first = reader->bytes[reader->at++];
    if (first == 0x0f) {
        uint8_t second = reader->bytes[reader->at++];
        bool has_third = second == 0x38 || second == 0x3a;
        reader->at += has_third;
        *opcode = has_third ? OPCODE_OTHER : OPCODE_ESCAPED + second;
        return escaped[second];
    }
    *opcode = first;
    if (plain[first] != 'x')
        return plain[first];
    unsigned map = first == 0xc5 ? 1 : reader->bytes[reader->at] & 7;
    reader->at += first == 0xc5 ? 1 : first == 0xc4 ? 2 : 3;
    uint8_t last = reader->bytes[reader->at++];
    *opcode = OPCODE_OTHER;
    if (map == 3 || (map == 1 && escaped[last] == 'B'))
        return 'B';
    return map == 1 && last == 0x77 ? '.' : 'm';
}

static void read_operand(struct reader *reader, struct encoding *encoding)
{
    unsigned byte = reader->bytes[reader->at++], mode = byte >> 6, base = byte & 7;
    bool has_more = mode != 3 && base == ENCODED_RSP;
    encoding->reg = (byte >> 3 & 7) + (reader->rex & REX_R ? 8 : 0);
    encoding->is_direct = mode == 3;
    if (has_more) {
        unsigned more = reader->bytes[reader->at++];
        encoding->has_index = (more >> 3 & 7) != ENCODED_RSP || (reader->rex & REX_X);
        base = more & 7;
    }
    bool lacks_base = mode == 0 && base == ENCODED_RBP;
    encoding->base = !lacks_base ? base + (reader->rex & REX_B ? 8 : 0)
                     : has_more  ? ENCODED_NONE
                                 : ENCODED_RIP;
    encoding->displacement = read_signed(reader, mode == 1 ? 1 : mode == 2 || lacks_base ? 4 : 0);
}

static unsigned immediate_size(const struct reader *reader, const struct encoding *encoding,
                               char form)
{
    unsigned usual = reader->is_short && !encoding->is_wide ? 2 : 4;
    switch (form) {
    case 'b':
    case 'B':
    case 'j':
        return 1;
    case 'w':
        return 2;
    case 'e':
        return 3;
    case 'J':
        return 4;
    case 'z':
    case 'Z':
        return usual;
    case 'v':
        return encoding->is_wide ? 8 : usual;
    case 'a':
        return reader->has_short_address ? 4 : 8;
    case 't':
        return encoding->reg % 8 >= 2 ? 0 : encoding->opcode % 2 ? usual : 1;
    default:
        return 0;
    }
}

static void classify(struct encoding *encoding, bool is_relative)
{
    struct instruction *instruction = &encoding->instruction;
    unsigned opcode = encoding->opcode, extension = opcode == 0xff ? encoding->reg % 8 : 0;
    if (opcode == 0xe8 || extension == 2 || extension == 3)
        instruction->kind = INSTRUCTION_CALL;
    else if (opcode == 0xe9 || opcode == 0xeb || extension == 4 || extension == 5)
        instruction->kind = INSTRUCTION_JUMP;
    else if (is_relative)
        instruction->kind = INSTRUCTION_BRANCH;
    else if (opcode == 0xc2 || opcode == 0xc3 || opcode == 0xca || opcode == 0xcb || opcode == 0xcf)
        instruction->kind = INSTRUCTION_RETURN;
    else if ((opcode == 0x90 && !encoding->reg) || opcode == OPCODE_ESCAPED + 0x1f)
        instruction->kind = INSTRUCTION_PADDING;
    else if (opcode == 0xcc || opcode == OPCODE_ESCAPED + 0x0b)
        instruction->kind = INSTRUCTION_TRAP;
}

struct encoding encoding_read(const uint8_t *code, size_t size, uint64_t address)
{
    struct reader reader = {.at = 0};
    struct encoding encoding = {.base = ENCODED_NONE};
    size = MIN(size, LONGEST);
    memcpy(reader.bytes, code, size);
    read_prefixes(&reader);
    char form = read_opcode(&reader, &encoding.opcode);
    encoding.is_wide = reader.rex & REX_W;
    encoding.reg = encoding.opcode % 8 + (reader.rex & REX_B ? 8 : 0);
    if (strchr("mBZt", form))
        read_operand(&reader, &encoding);
    encoding.immediate = read_signed(&reader, immediate_size(&reader, &encoding, form));
    if (form == '!' || form == 'p' || reader.at > size)
        return (struct encoding){.instruction = {INSTRUCTION_TRAP, 1, 0}, .opcode = OPCODE_OTHER};
    bool is_relative = form == 'j' || form == 'J';
    encoding.instruction.size = reader.at;
    encoding.instruction.target = is_relative ? address + reader.at + encoding.immediate : 0;
    classify(&encoding, is_relative);
    return encoding;
}
