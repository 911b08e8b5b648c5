/* Runs models for remote_session.py, which describes the messages. The one argument is the backend. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <linnet/linnet.h>

enum { LOAD, RUN, RESET };
enum { HANG_SECONDS = 300 };

typedef linnet_status describe_fn(linnet_session *session, size_t index, linnet_tensor *tensor, linnet_error *error);

static linnet_model *model;
static linnet_session *session;
static linnet_status status; /* of the request in hand, which is read to its end even after a failure */
static linnet_error error;

/* The end of the input ends the program. */
static void receive(void *data, size_t bytes) {
    if (fread(data, 1, bytes, stdin) != bytes) {
        exit(EXIT_SUCCESS);
    }
}

static size_t receive_word(void) {
    uint32_t word;
    receive(&word, sizeof word);
    return word;
}

static void *receive_block(size_t *bytes) {
    *bytes = receive_word();
    void *data = malloc(*bytes + 1);
    if (!data) {
        abort();
    }
    receive(data, *bytes);
    return data;
}

static void send_word(size_t value) {
    const uint32_t word = (uint32_t)value;
    fwrite(&word, sizeof word, 1, stdout);
}

static void send_block(const void *data, size_t bytes) {
    send_word(bytes);
    fwrite(data, 1, bytes, stdout);
}

static void send_tensors(describe_fn *describe, size_t count) {
    for (size_t index = 0; index < count; index++) {
        linnet_tensor tensor;
        if (describe(session, index, &tensor, NULL)) {
            abort();
        }
        send_word(tensor.rank);
        for (size_t axis = 0; axis < tensor.rank; axis++) {
            send_word(tensor.shape[axis]);
        }
        send_block(tensor.data, tensor.bytes);
    }
}

static void load(const char *backend) {
    linnet_session_free(session);
    linnet_model_free(model);
    session = NULL;
    const linnet_session_options options = {.backend = backend, .threads = receive_word()};
    size_t bytes;
    void *content = receive_block(&bytes);
    status = linnet_model_load_memory(content, bytes, NULL, &model, &error);
    status = status ? status : linnet_session_create(model, &options, &session, &error);
    free(content);
}

static void run(void) {
    for (size_t index = 0; index < linnet_model_input_count(model); index++) {
        size_t shape[LINNET_MAX_RANK];
        const size_t rank = receive_word();
        for (size_t axis = 0; axis < rank; axis++) {
            shape[axis] = receive_word();
        }
        status = status ? status : linnet_session_resize(session, index, rank, shape, &error);
    }
    for (size_t index = 0; index < linnet_model_input_count(model); index++) {
        size_t bytes;
        void *data = receive_block(&bytes);
        status = status ? status : linnet_session_set_input(session, index, data, bytes, &error);
        free(data);
    }
    status = status ? status : linnet_session_run(session, &error);
}

int main(int argc, char **argv) {
    for (;;) {
        const size_t request = receive_word();
        alarm(HANG_SECONDS);
        status = LINNET_OK;
        if (request == LOAD) {
            load(argc > 1 ? argv[1] : "auto");
        } else if (request == RUN) {
            run();
        } else {
            linnet_session_reset(session);
        }
        send_word(status);
        if (status) {
            send_block(error.message, strlen(error.message));
        } else if (request == RUN) {
            send_tensors(linnet_session_input, linnet_model_input_count(model));
            send_tensors(linnet_session_output, linnet_model_output_count(model));
        }
        fflush(stdout);
        alarm(0);
    }
}
