#include <stdbool.h>

#include "libcalls/instruction.h"

enum { RAX = 1 << 0, RCX = 1 << 1, RDX = 1 << 2, RSI = 1 << 6, RDI = 1 << 7, R8 = 1 << 8 };
enum { ARGUMENTS = RDI | RSI | RDX | RCX | R8 | R8 << 1 };
const struct convention arch_convention = {ARGUMENTS, RAX | RDX,
                                           ARGUMENTS | RAX | R8 << 2 | R8 << 3, 0};

/* What follows each opcode, in rows of sixteen:
 *
 *     .  nothing      m  ModRM            p  it is a prefix      x  not in 64-bit code
 *     1  a byte       b  ModRM, a byte    q  as 4, or 8 bytes    a  an address
 *     4  4 or 2 bytes z  ModRM, 4 or 2    2, 3  so many bytes    t  ModRM, and more for `test` */
static const char first_map[] = "mmmm14xxmmmm14x."
                                "mmmm14xxmmmm14xx"
                                "mmmm14pxmmmm14px"
                                "mmmm14pxmmmm14px"
                                "pppppppppppppppp"
                                "................"
                                "xx.mpppp4z1b...."
                                "1111111111111111"
                                "bzxbmmmmmmmmmmmm"
                                "..........x....."
                                "aaaa....14......"
                                "11111111qqqqqqqq"
                                "bb2...bz3.2..1x."
                                "mmmmxxx.mmmmmmmm"
                                "1111111144x1...."
                                "p.pp..tt......mm";
static const char second_map[] = "mmmmx.....x.xm.b"
                                 "mmmmmmmmmmmmmmmm"
                                 "mmmmxxxxmmmmmmmm"
                                 "......x.mxbxxxxx"
                                 "mmmmmmmmmmmmmmmm"
                                 "mmmmmmmmmmmmmmmm"
                                 "mmmmmmmmmmmmmmmm"
                                 "bbbbmmm.mmmmmmmm"
                                 "4444444444444444"
                                 "mmmmmmmmmmmmmmmm"
                                 "...mbmxx...mbmmm"
                                 "mmmmmmmmmmbmmmmm"
                                 "mmbmbbbm........"
                                 "mmmmmmmmmmmmmmmm"
                                 "mmmmmmmmmmmmmmmm"
                                 "mmmmmmmmmmmmmmmm";

enum { REX_B = 1, REX_X = 2, REX_R = 4, REX_W = 8 };

struct parts {
    const uint8_t *at;
    unsigned rex, map, opcode;
    unsigned extension;          /* the reg field, where it is a part of the opcode */
    uint32_t reg, rm, vex_reg;   /* as masks; `rm` is 0 for memory */
    uint32_t in_address;         /* the base and the index */
    bool is_short, is_near;      /* by the prefixes 66 and 67 */
    bool is_vector, is_relative; /* VEX or EVEX; addressed from %rip */
    int64_t displacement, immediate;
};

static int64_t take_signed(struct parts *parts, unsigned size)
{
    uint64_t value = 0;
    for (unsigned i = 0; i < size; i++)
        value |= (uint64_t)*parts->at++ << 8 * i;
    return size ? (int64_t)(value << (64 - 8 * size)) >> (64 - 8 * size) : 0;
}

static void take_vector_prefix(struct parts *parts)
{
    unsigned first = *parts->at++, last = first;
    parts->is_vector = true;
    parts->map = parts->opcode == 0xc5 ? 1 : first & (parts->opcode == 0x62 ? 7 : 31);
    parts->rex = ~first >> 5 & (parts->opcode == 0xc5 ? REX_R : REX_R | REX_X | REX_B);
    if (parts->opcode != 0xc5)
        last = *parts->at++;
    parts->at += parts->opcode == 0x62;
    parts->vex_reg = 1u << (~last >> 3 & 15);
    parts->opcode = *parts->at++;
}

/* Returns the opcode's letter. */
static char take_opcode(struct parts *parts)
{
    enum { PREFIX_LIMIT = 14 };
    for (int i = 0; first_map[*parts->at] == 'p' && i < PREFIX_LIMIT; i++) {
        unsigned prefix = *parts->at++;
        parts->rex = prefix >> 4 == 4 ? prefix : 0;
        parts->is_short |= prefix == 0x66;
        parts->is_near |= prefix == 0x67;
    }
    unsigned opcode = parts->opcode = *parts->at++;
    if (opcode == 0xc4 || opcode == 0xc5 || opcode == 0x62 ||
        (opcode == 0x8f && (*parts->at & 31) >= 8)) {
        take_vector_prefix(parts);
    } else if (opcode == 0x0f) {
        parts->map = *parts->at == 0x38 ? 2 : *parts->at == 0x3a ? 3 : 1;
        parts->at += parts->map > 1;
        parts->opcode = *parts->at++;
    }
    if (parts->map <= 1)
        return (parts->map ? second_map : first_map)[parts->opcode];
    return (char)(parts->map == 3 || parts->map == 8 ? 'b' : parts->map == 10 ? 'z' : 'm');
}

static uint32_t register_of(const struct parts *parts, unsigned field, unsigned rex_bit)
{
    return 1u << ((field & 7) + (parts->rex & rex_bit ? 8 : 0));
}

static void take_operands(struct parts *parts)
{
    unsigned modrm = *parts->at++, mode = modrm >> 6, base = modrm & 7;
    parts->extension = modrm >> 3 & 7;
    parts->reg = register_of(parts, modrm >> 3, REX_R);
    if (mode == 3) {
        parts->rm = register_of(parts, base, REX_B);
        return;
    }
    parts->is_relative = mode == 0 && base == 5;
    if (base == 4) {
        parts->in_address = register_of(parts, *parts->at >> 3, REX_X);
        base = *parts->at++ & 7;
    }
    bool has_base = mode || base != 5;
    parts->in_address |= has_base ? register_of(parts, base, REX_B) : 0;
    parts->displacement = take_signed(parts, mode == 1 ? 1 : mode == 2 || !has_base ? 4 : 0);
}

static unsigned immediate_size(const struct parts *parts, char letter)
{
    bool is_branch = parts->map ? letter == '4' : parts->opcode >> 1 == 0xe8 >> 1;
    unsigned word = parts->is_short && !(parts->rex & REX_W) && !is_branch ? 2 : 4;
    switch (letter) {
    case '1':
    case '2':
    case '3':
        return (unsigned)(letter - '0');
    case 'b':
        return 1;
    case '4':
    case 'z':
        return word;
    case 'q':
        return parts->rex & REX_W ? 8 : word;
    case 'a':
        return parts->is_near ? 4 : 8;
    case 't':
        return parts->extension > 1 ? 0 : parts->opcode & 1 ? word : 1;
    default:
        return 0;
    }
}

static bool is_within(unsigned opcode, unsigned first, unsigned last)
{
    return opcode >= first && opcode <= last;
}

/* Without a REX prefix, the byte registers from 4 on are parts of the first four. */
static uint32_t whole_of_byte(const struct parts *parts, uint32_t mask)
{
    return !parts->rex && mask >= 1 << 4 ? mask >> 4 : mask;
}

/* Most of these work on vector registers, whose numbers say nothing of the general ones. */
static void describe_escaped(const struct parts *parts, struct instruction *it)
{
    unsigned opcode = parts->opcode;
    uint32_t both = parts->reg | parts->rm;
    if (parts->map == 2) {
        it->reads |= is_within(opcode, 0xf0, 0xf9)   ? both | parts->vex_reg
                     : is_within(opcode, 0x7a, 0x7c) ? parts->rm
                                                     : 0;
    } else if (parts->map == 3) {
        it->reads |= opcode == 0x20 || opcode == 0x22 || opcode == 0xf0 ? parts->rm : 0;
    } else if (opcode == 0x2a || opcode == 0x6e || opcode == 0xc4 ||
               (parts->is_vector && (opcode == 0x7b || opcode == 0x92))) {
        it->reads |= parts->rm;
    } else if (opcode == 0x2c || opcode == 0x2d || opcode == 0x50 || opcode == 0xd7) {
        it->writes = parts->is_vector || opcode < 0x50 ? 0 : parts->reg;
    } else if (parts->is_vector) {
        return;
    } else if (is_within(opcode, 0x80, 0x8f)) {
        it->operation = OPERATION_BRANCH;
    } else if (opcode == 0x0b) {
        it->operation = OPERATION_TRAP;
    } else if (opcode == 0x05) { /* syscall */
        it->reads |= arch_convention.scratch;
    } else if (opcode == 0x1f) { /* nop */
        it->reads = 0;
    } else if (is_within(opcode, 0x90, 0x9f)) {
        it->writes = whole_of_byte(parts, parts->rm);
    } else if ((opcode & 0xf6) == 0xb6) { /* movzx and movsx */
        it->reads |= opcode & 1 ? parts->rm : whole_of_byte(parts, parts->rm);
        it->writes = parts->reg;
    } else if (is_within(opcode, 0xc8, 0xcf)) {
        it->reads |= register_of(parts, opcode, REX_B);
    } else if (is_within(opcode, 0x40, 0x4f) || is_within(opcode, 0xa3, 0xc1) || opcode == 0xc3 ||
               opcode == 0xc7) {
        it->reads |= both | (opcode == 0xb1 ? RAX : 0);
    }
}

/* False if it is no move. To write a part of a register ends the address that was there. */
static bool describe_move(const struct parts *parts, struct instruction *it)
{
    unsigned opcode = parts->opcode;
    uint32_t in_opcode = register_of(parts, opcode, REX_B);
    if (is_within(opcode, 0x88, 0x8b)) {
        uint32_t from = opcode & 2 ? parts->rm : parts->reg,
                 to = opcode & 2 ? parts->reg : parts->rm;
        it->writes = opcode & 1 ? to : whole_of_byte(parts, to);
        if (opcode & 1 && parts->rex & REX_W && (parts->rm || (to && parts->is_relative))) {
            it->operation = parts->rm ? OPERATION_COPY : OPERATION_LOAD;
            it->source = from;
        } else {
            it->reads |= opcode & 1 ? from : whole_of_byte(parts, from);
        }
    } else if (opcode == 0x8d || opcode == 0x63 || opcode == 0x69 || opcode == 0x6b) {
        it->reads |= parts->rm;
        it->writes = parts->reg;
    } else if (opcode == 0xc6 || opcode == 0xc7) {
        it->writes = opcode & 1 ? parts->rm : whole_of_byte(parts, parts->rm);
    } else if (is_within(opcode, 0xb0, 0xbf) || is_within(opcode, 0x58, 0x5f)) {
        it->writes = opcode >> 3 == 0xb0 >> 3 ? whole_of_byte(parts, in_opcode) : in_opcode;
    } else if ((opcode == 0x31 || opcode == 0x33) && parts->reg == parts->rm) {
        it->writes = parts->reg;
    } else {
        return false;
    }
    return true;
}

static void describe_plain(const struct parts *parts, struct instruction *it)
{
    unsigned opcode = parts->opcode;
    bool is_group = is_within(opcode, 0x80, 0x83) || opcode == 0x8f || opcode >= 0xc0;
    if (describe_move(parts, it) || is_within(opcode, 0xd8, 0xdf) || opcode == 0xa9 /* a site */)
        return;
    if (opcode == 0xff && (parts->extension == 2 || parts->extension == 4)) {
        it->operation = parts->extension == 2 ? OPERATION_CALL : OPERATION_JUMP;
        it->source = parts->rm;
    } else if (opcode == 0xe8 || opcode == 0xe9 || opcode == 0xeb) {
        it->operation = opcode == 0xe8 ? OPERATION_CALL : OPERATION_JUMP;
    } else if (is_within(opcode, 0x70, 0x7f) || is_within(opcode, 0xe0, 0xe3)) {
        it->operation = OPERATION_BRANCH;
    } else if (opcode == 0xc2 || opcode == 0xc3) {
        it->operation = OPERATION_RETURN;
    } else if (opcode == 0xcc || opcode == 0xf4) {
        it->operation = OPERATION_TRAP;
    } else if (is_within(opcode, 0x50, 0x57) || is_within(opcode, 0x91, 0x97)) {
        it->reads |= register_of(parts, opcode, REX_B) | (opcode > 0x90 ? RAX : 0);
    } else if (parts->reg) {
        it->reads |= parts->rm | (is_group ? 0 : parts->reg);
        if (opcode == 0x39 || opcode == 0x3b || (opcode == 0x83 && parts->extension == 7))
            it->operation = OPERATION_TEST;
    } else if (opcode < 0x40 || is_within(opcode, 0xa0, 0xaf)) {
        it->reads |= RAX;
    }
}

struct instruction arch_decode(const uint8_t *bytes, uintptr_t address)
{
    struct parts parts = {.at = bytes};
    char letter = take_opcode(&parts);
    /* Linkers pad with zeros, and a compiler has no use for `add %al, (%rax)`. */
    if (letter == 'x' || letter == 'p' || (!bytes[0] && !bytes[1]))
        return (struct instruction){.operation = OPERATION_TRAP, .size = 1};
    if (letter == 'm' || letter == 'b' || letter == 'z' || letter == 't')
        take_operands(&parts);
    parts.immediate = take_signed(&parts, immediate_size(&parts, letter));

    struct instruction it = {.size = (uint32_t)(parts.at - bytes), .reads = parts.in_address};
    (parts.map ? describe_escaped : describe_plain)(&parts, &it);
    if (parts.is_relative)
        it.address = address + it.size + (uintptr_t)parts.displacement;
    else if (!parts.reg && it.operation >= OPERATION_BRANCH && it.operation <= OPERATION_CALL)
        it.target = address + it.size + (uintptr_t)parts.immediate;
    return it;
}
