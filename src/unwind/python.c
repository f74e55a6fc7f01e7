#include "python.h"

#include "remote.h"

#include <string.h>

enum {
    MOST_THREADS = 1024,
    MOST_FRAMES = 128, /* which keeps the thread's stop short; the outer ones are left out */
    MOST_TABLE_BYTES = 64 * 1024,
    /* In every release below. */
    OBJECT_LENGTH = 16,
    TEXT_STATE = 32,
    BYTES_DATA = 32,
    TEXT_IS_COMPACT = 1 << 5,
    TEXT_IS_ASCII = 1 << 6,
};

/* Offsets in the structs of CPython 3.MINOR for 64 bits, as its headers have them. */
static const struct python_layout {
    unsigned minor;
    unsigned first_interpreter;      /* _PyRuntimeState */
    unsigned first_thread;           /* PyInterpreterState */
    unsigned next_thread, thread_id; /* PyThreadState */
    unsigned c_frame;                /* PyThreadState; 0 where it has current_frame itself */
    unsigned current_frame;
    unsigned code, instruction, previous; /* _PyInterpreterFrame */
    /* A call from C shows in a flag of its frame, or else in an extra frame with this owner. */
    unsigned entry_mark, entry_owner;
    unsigned first_line, file, name, line_table, bytecode; /* PyCodeObject */
    unsigned ascii_text, wide_text;                        /* where a string's characters begin */
} layouts[] = {
    {11, .first_interpreter = 48, .first_thread = 16, .next_thread = 8, .thread_id = 160,
     .c_frame = 56, .current_frame = 8, .code = 32, .instruction = 56, .previous = 48,
     .entry_mark = 68, .first_line = 72, .file = 112, .name = 128, .line_table = 136,
     .bytecode = 184, .ascii_text = 48, .wide_text = 72},
    {12, .first_interpreter = 48, .first_thread = 72, .next_thread = 8, .thread_id = 144,
     .c_frame = 56, .current_frame = 0, .code = 0, .instruction = 56, .previous = 8,
     .entry_mark = 70, .entry_owner = 3, .first_line = 68, .file = 112, .name = 128,
     .line_table = 136, .bytecode = 192, .ascii_text = 40, .wide_text = 56},
    {13, .first_interpreter = 640, .first_thread = 7344, .next_thread = 8, .thread_id = 160,
     .current_frame = 72, .code = 0, .instruction = 56, .previous = 8, .entry_mark = 70,
     .entry_owner = 3, .first_line = 68, .file = 112, .name = 128, .line_table = 136,
     .bytecode = 200, .ascii_text = 40, .wide_text = 56},
    {14, .first_interpreter = 816, .first_thread = 7344, .next_thread = 8, .thread_id = 160,
     .current_frame = 72, .code = 0, .instruction = 56, .previous = 8, .entry_mark = 74,
     .entry_owner = 3, .first_line = 68, .file = 112, .name = 128, .line_table = 136,
     .bytecode = 208, .ascii_text = 40, .wide_text = 56},
};

struct python python_recognize(pid_t process, uint64_t runtime, uint64_t version)
{
    uint64_t number = remote_word(process, version);
    bool is_final_release = (number >> 4 & 0xf) == 0xf;
    struct python python = {NULL, process, runtime};
    for (size_t i = 0; i < COUNT_OF(layouts); i++)
        if (runtime && is_final_release && number >> 16 == (3 << 8 | layouts[i].minor))
            python.layout = &layouts[i];
    return python;
}

static void append_character(struct phrase *text, uint32_t code)
{
    int tail = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    char bytes[5] = {(char)(tail ? 0xff80 >> tail | code >> 6 * tail : code)};
    for (int i = 1; i <= tail; i++)
        bytes[i] = (char)(0x80 | (code >> 6 * (tail - i) & 0x3f));
    if (strlen(text->text) + tail + 1 < sizeof text->text)
        text_append(text->text, sizeof text->text, "%s", bytes);
}

/* "" if it is no string. Of a long one, the end. */
static struct phrase read_text(const struct python *python, uint64_t object)
{
    enum {
        MOST_CHARACTERS = 300
    };
    struct phrase text = {""};
    uint64_t length = remote_word(python->process, object + OBJECT_LENGTH);
    uint64_t state = remote_word(python->process, object + TEXT_STATE);
    size_t width = state >> 2 & 7;
    size_t count = SMALLER(length, MOST_CHARACTERS);
    char characters[MOST_CHARACTERS * sizeof(uint32_t)];
    uint64_t start =
        object + (state & TEXT_IS_ASCII ? python->layout->ascii_text : python->layout->wide_text);
    if (!(state & TEXT_IS_COMPACT) || width > sizeof(uint32_t) ||
        !remote_read(python->process, start + (length - count) * width, characters, count * width))
        return text;
    for (size_t i = 0; i < count; i++) {
        uint32_t code = 0;
        memcpy(&code, characters + i * width, width);
        append_character(&text, code);
    }
    return text;
}

static int read_signed_number(const uint8_t *at, const uint8_t *end)
{
    unsigned value = 0;
    for (unsigned shift = 0; at < end && shift < 30; shift += 6) {
        value |= (*at & 0x3fU) << shift;
        if (!(*at++ & 0x40))
            break;
    }
    return value & 1 ? -(int)(value >> 1) : (int)(value >> 1);
}

/* An entry's first byte, and no other, has the top bit. It has the entry's form, and the number of
 * instructions that it covers. */
static int find_line(const uint8_t *table, size_t size, int line, int64_t instruction)
{
    enum {
        FIRST_ONE_LINE = 10,
        FIRST_WITH_NUMBER = 13,
        NO_LINE = 15
    };
    for (const uint8_t *at = table; at < table + size; at++) {
        int form = *at >> 3 & 0xf;
        if (!(*at & 0x80))
            continue;
        if (form >= FIRST_WITH_NUMBER && form != NO_LINE)
            line += read_signed_number(at + 1, table + size);
        else if (form >= FIRST_ONE_LINE && form != NO_LINE)
            line += form - FIRST_ONE_LINE;
        instruction -= (*at & 7) + 1;
        if (instruction < 0)
            return form == NO_LINE ? 0 : line;
    }
    return 0;
}

static int read_line(const struct python *python, uint64_t code, uint64_t instruction)
{
    const struct python_layout *layout = python->layout;
    uint64_t table = remote_word(python->process, code + layout->line_table);
    uint64_t whole_size = remote_word(python->process, table + OBJECT_LENGTH);
    uint8_t bytes[MOST_TABLE_BYTES];
    size_t size = remote_read_some(python->process, table + BYTES_DATA, bytes,
                                   SMALLER(whole_size, sizeof bytes));
    return find_line(bytes, size, (int32_t)remote_word(python->process, code + layout->first_line),
                     (int64_t)(instruction - code - layout->bytecode) / 2);
}

static bool add_frame(const struct python *python, uint64_t frame, struct python_frames *frames)
{
    const struct python_layout *layout = python->layout;
    unsigned mark = (uint8_t)remote_word(python->process, frame + layout->entry_mark);
    if (layout->entry_owner && mark >= layout->entry_owner) {
        if (frames->all.count)
            frames->all.items[frames->all.count - 1].is_called_from_c = true;
        return true;
    }
    /* From 3.14 on, the lowest bit says how the reference is counted. */
    uint64_t code = remote_word(python->process, frame + layout->code) & ~UINT64_C(1);
    struct phrase name = read_text(python, remote_word(python->process, code + layout->name));
    struct phrase file = read_text(python, remote_word(python->process, code + layout->file));
    if (!*name.text || !*file.text)
        return false;
    int line = read_line(python, code, remote_word(python->process, frame + layout->instruction));
    bool is_installed = strstr(file.text, "/lib/python3") || strstr(file.text, "/lib64/python3") ||
                        text_starts_with(file.text, "<frozen");
    ARRAY_PUSH(frames->all, (struct python_frame){{text_copy(name.text), text_copy(file.text), line,
                                                   text_copy(""), !is_installed},
                                                  !layout->entry_owner && mark});
    return true;
}

static uint64_t find_current_frame(const struct python *python, pid_t thread)
{
    const struct python_layout *layout = python->layout;
    pid_t process = python->process;
    uint64_t interpreter = remote_word(process, python->runtime + layout->first_interpreter);
    uint64_t state = remote_word(process, interpreter + layout->first_thread);
    for (int i = 0; state && i < MOST_THREADS; i++) {
        uint64_t holder = layout->c_frame ? remote_word(process, state + layout->c_frame) : state;
        if (remote_word(process, state + layout->thread_id) == (uint64_t)thread)
            return remote_word(process, holder + layout->current_frame);
        state = remote_word(process, state + layout->next_thread);
    }
    return 0;
}

struct python_frames python_read_frames(const struct python *python, pid_t thread)
{
    struct python_frames frames = {0};
    uint64_t frame = python->layout ? find_current_frame(python, thread) : 0;
    for (int i = 0; frame && i < MOST_FRAMES; i++) {
        if (!add_frame(python, frame, &frames)) {
            python_frames_free(&frames);
            break;
        }
        frame = remote_word(python->process, frame + python->layout->previous);
    }
    return frames;
}

static bool is_interpreter(const struct stack_frame *frame)
{
    return text_starts_with(frame->module, "python") ||
           text_starts_with(frame->module, "libpython");
}

/* Adds the frames from `first` to the next that was called from C, and returns the one after. */
static size_t add_run(const struct python_frames *frames, size_t first, struct thread_stack *thread)
{
    while (first < frames->all.count) {
        ARRAY_PUSH(thread->frames, stack_frame_copy(&frames->all.items[first].frame));
        if (frames->all.items[first++].is_called_from_c)
            break;
    }
    return first;
}

static bool is_evaluator(const struct stack_frame *frame)
{
    return text_starts_with(frame->function, "_PyEval_EvalFrameDefault");
}

/* Each call from C has a frame of the evaluator. Parts of that may have no name, and then the
 * order is certain only if no other code lies between the interpreter's frames. */
void python_splice(const struct python_frames *frames, struct thread_stack *thread)
{
    size_t runs = 0;
    size_t evaluators = 0;
    size_t stretches = 0;
    ARRAY_EACH(frame, frames->all)
        runs += frame->is_called_from_c || frame == frames->all.items + frames->all.count - 1;
    ARRAY_EACH(frame, thread->frames) {
        evaluators += is_evaluator(frame);
        /* The outermost frame is the interpreter's _start, beyond those of libc. */
        stretches += frame < thread->frames.items + thread->frames.count - 1 &&
                     is_interpreter(frame) &&
                     (frame == thread->frames.items || !is_interpreter(frame - 1));
    }
    if (!runs || (runs != evaluators && stretches != 1))
        return;
    struct thread_stack spliced = {0};
    size_t next = 0;
    ARRAY_EACH(frame, thread->frames) {
        if (runs == evaluators && is_evaluator(frame))
            next = add_run(frames, next, &spliced);
        while (runs != evaluators && is_interpreter(frame) && next < frames->all.count)
            next = add_run(frames, next, &spliced);
        if (is_interpreter(frame))
            stack_frame_free(frame);
        else
            ARRAY_PUSH(spliced.frames, *frame);
    }
    free(thread->frames.items);
    thread->frames = spliced.frames;
}

void python_frames_free(struct python_frames *frames)
{
    ARRAY_EACH(each, frames->all)
        stack_frame_free(&each->frame);
    free(frames->all.items);
    *frames = (struct python_frames){0};
}
