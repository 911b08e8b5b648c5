/* A QEMU user-mode plugin that counts how often each block of instructions runs. Exact for one guest thread.
 *
 *   qemu-arm -plugin ./qemu_counter.so,out=FILE PROGRAM
 *
 * FILE's first line is the address of the program's code. Each further line is a block: its address, its length in
 * instructions and its runs. An address appears again if QEMU translated it again. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* What we use of version 1 of the plugin interface, for which Debian ships no header. */
struct qemu_plugin_tb;
enum { INLINE_ADD_U64 = 0 };
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t plugin, void (*callback)(uint64_t, struct qemu_plugin_tb *));
void qemu_plugin_register_vcpu_tb_exec_inline(struct qemu_plugin_tb *tb, int operation, void *counter, uint64_t step);
void qemu_plugin_register_atexit_cb(uint64_t plugin, void (*callback)(uint64_t, void *), void *context);
size_t qemu_plugin_tb_n_insns(const struct qemu_plugin_tb *tb);
uint64_t qemu_plugin_tb_vaddr(const struct qemu_plugin_tb *tb);
uint64_t qemu_plugin_start_code(void);

int qemu_plugin_version = 1;

typedef struct block {
    struct block *earlier;
    uint64_t address, length, runs;
} block;

static block *latest;
static uint64_t code_start;

static void watch_block(uint64_t plugin, struct qemu_plugin_tb *tb) {
    (void)plugin;
    if (!latest) code_start = qemu_plugin_start_code(); /* unknown until the guest runs */
    block *added = malloc(sizeof *added);
    if (!added) abort();
    *added = (block){latest, qemu_plugin_tb_vaddr(tb), qemu_plugin_tb_n_insns(tb), 0};
    latest = added;
    qemu_plugin_register_vcpu_tb_exec_inline(tb, INLINE_ADD_U64, &added->runs, 1);
}

static void write_blocks(uint64_t plugin, void *file) {
    (void)plugin;
    fprintf(file, "%" PRIu64 "\n", code_start);
    for (const block *at = latest; at; at = at->earlier)
        fprintf(file, "%" PRIu64 " %" PRIu64 " %" PRIu64 "\n", at->address, at->length, at->runs);
    if (fclose(file) != 0) abort();
}

int qemu_plugin_install(uint64_t plugin, const void *emulator, int argc, char **argv) {
    (void)emulator;
    FILE *file = argc == 1 && strncmp(argv[0], "out=", 4) == 0 ? fopen(argv[0] + 4, "w") : NULL;
    if (!file) {
        fputs("qemu_counter: needs out=FILE, a file that can be written\n", stderr);
        return 1;
    }
    qemu_plugin_register_vcpu_tb_trans_cb(plugin, watch_block);
    qemu_plugin_register_atexit_cb(plugin, write_blocks, file);
    return 0;
}
