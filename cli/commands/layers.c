#include "commands/layers.h"

#include <string.h>

#include "support/escape.h"
#include "support/memory.h"
#include "support/phrase.h"

enum { OP_WIDTH = 20, KERNEL_WIDTH = 22, BACKEND_WIDTH = 11, LONGEST_NAME = 40 };

bool same_kernel(const linnet_step *one, const linnet_step *other) {
    return strcmp(one->kernel, other->kernel) == 0 && strcmp(one->backend, other->backend) == 0;
}

layer_list list_layers(const network *net) {
    layer_list list = {.items = allocate(network_plan(net).step_count, sizeof *list.items)};
    layer *last = NULL;
    linnet_step step;
    for (size_t i = 0; linnet_session_step_at(net->session, i, &step); i++) {
        if (last && last->step.node.index == step.node.index && same_kernel(&last->step, &step)) {
            last->step.macs += step.macs;
            last->step_count++;
        } else {
            last = &list.items[list.count++];
            *last = (layer){.step = step, .first_step = i, .step_count = 1};
        }
    }
    return list;
}

bool has_kernel(const network *net, size_t node_index, const char *kernel) {
    linnet_step step;
    for (size_t i = 0; linnet_session_step_at(net->session, i, &step); i++)
        if ((node_index == ANY_NODE || step.node.index == node_index) && strcmp(step.kernel, kernel) == 0) return true;
    return false;
}

bool has_jumps(const network *net) { return has_kernel(net, ANY_NODE, "jump"); }

void print_plan_limits(const network *net) {
    const linnet_plan plan = network_plan(net);
    if (plan.partial)
        puts("\nThe model is dynamic: layers, MACs, arena and constants cover only the part planned before running.");
    if (plan.macs && has_jumps(net)) puts("\nThe total of MACs counts the body of each loop and branch once.");
}

void print_layer_heading(void) {
    printf("%5s  %-*s %-*s %-*s %8s", "node", OP_WIDTH, "operator", KERNEL_WIDTH, "kernel", BACKEND_WIDTH, "backend",
           "MACs");
}

void print_layer_columns(const linnet_step *step) {
    printf("%5zu  ", step->node.index);
    print_escaped(stdout, make_phrase("%-*s", OP_WIDTH, step->node.op).text);
    printf(" %-*s %-*s %8s", KERNEL_WIDTH, step->kernel, BACKEND_WIDTH, step->backend,
           step->macs ? count_phrase(step->macs).text : "-");
}

void print_layer_remark(const char *text) {
    printf("%5s  %-*s %8s", "-", OP_WIDTH + KERNEL_WIDTH + BACKEND_WIDTH + 2, text, "-");
}

/* Converters join the names of fused nodes with semicolons, and the end of a path says the most. */
void print_layer_name(const linnet_step *step) {
    const char *name = step->node.name;
    const size_t end = strcspn(name, ";");
    size_t start = end > LONGEST_NAME ? end - LONGEST_NAME : 0;
    while (start > 0 && ((uint8_t)name[start] & 0xC0) == 0x80) start--; /* keep a UTF-8 character whole */
    print_escaped(stdout, make_phrase("  %s%.*s", start ? "..." : "", (int)(end - start), name + start).text);
    putchar('\n');
}

void write_node_fields(json *out, const linnet_node *node) {
    json_count(out, "node", node->index);
    json_string(out, "op", node->op);
    json_string(out, "name", node->name);
}

void write_step_fields(json *out, const linnet_step *step) {
    write_node_fields(out, &step->node);
    json_string(out, "kernel", step->kernel);
    json_string(out, "backend", step->backend);
    json_count(out, "macs", step->macs);
}

void write_plan_fields(json *out, const network *net) {
    const linnet_plan plan = network_plan(net);
    json_string(out, "backend", linnet_session_backend(net->session));
    json_count(out, "macs", plan.macs);
    json_count(out, "arena_bytes", plan.arena_bytes);
    json_count(out, "constant_bytes", plan.constant_bytes);
    json_bool(out, "partial", plan.partial);
}
