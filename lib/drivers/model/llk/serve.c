#include "drivers/model/llk/serve.h"

#include <string.h>

#include "base/clock.h"
#include "base/fs.h"
#include "base/process.h"
#include "drivers/model/llk/records.h"
#include "drivers/model/run.h"

enum request { REQUEST_READ, REQUEST_WRITE, REQUEST_LOAD, REQUEST_NAME };

/* More than all of L1. */
enum { MOST_BYTES = 1 << 22 };

struct server {
    struct card *card;
    FILE *records;
    struct buffer name; /* as the last such request had it */
    struct buffer elfs[CARD_CORES];
    struct buffer last; /* record: the harness makes each launch several times */
};

static int check_interrupt(void *context, struct error *err)
{
    (void)context;
    return process_check_interrupt(err);
}

static int keep(struct server *server, struct record record, struct error *err)
{
    SCOPED(buffer) bytes = {0};
    const char **const names[] = {&record.number, &record.node, &record.run_type};

    for (size_t i = 0, at = 0; i < COUNT_OF(names) && at < server->name.size; i++) {
        *names[i] = server->name.data + at;
        at += strlen(*names[i]) + 1;
    }
    record_encode(&bytes, &record);
    if (bytes.size == server->last.size && memcmp(bytes.data, server->last.data, bytes.size) == 0)
        return 0;
    buffer_clear(&server->last);
    buffer_append(&server->last, bytes.data, bytes.size);
    if (fwrite(bytes.data, bytes.size, 1, server->records) != 1 || fflush(server->records) != 0)
        return error_errno(err, "cannot record a launch");
    return 0;
}

static int keep_launch(void *context, const struct launch *launch, struct error *err)
{
    struct server *server = context;
    struct record record = {.words = launch->words, .word_count = launch->word_count};

    for (unsigned core = 0; core < LAUNCH_CORES; core++)
        record.elfs[core] = buffer_text(&server->elfs[core]);
    return keep(server, record, err);
}

static int load(struct buffer *answer, struct server *server, uint32_t core, const char *path,
                struct error *err)
{
    SCOPED(buffer) elf = {0};
    uint32_t entry = 0;
    int rc = fs_read(&elf, path, err);

    if (rc == 0)
        rc = card_load(&entry, server->card, core, buffer_text(&elf), elf.size, err);
    if (rc < 0)
        return error_wrap(err, rc, "cannot load '%s'", path);
    buffer_clear(&server->elfs[core]);
    buffer_puts(&server->elfs[core], path);
    bytes_put(buffer_reserve(answer, 4), 4, entry);
    answer->size += 4;
    return 0;
}

static int obey(struct buffer *answer, struct server *server, const uint8_t *header,
                const struct buffer *payload, struct error *err)
{
    const uint32_t request = bytes_get(header, 4);
    const uint32_t where = bytes_get(header + 4, 4);
    const uint32_t size = bytes_get(header + 8, 4);

    if (request == REQUEST_READ && size <= MOST_BYTES) {
        char *bytes = buffer_reserve(answer, size);

        answer->size += size;
        return card_read(bytes, server->card, where, size, err);
    }
    if (request == REQUEST_WRITE)
        return card_write(server->card, where, buffer_text(payload), payload->size, err);
    if (request == REQUEST_LOAD && where < CARD_CORES)
        return load(answer, server, where, buffer_text(payload), err);
    if (request != REQUEST_NAME)
        return error_set(err, ERR_INPUT, NULL, NULL, "the card has no such request");
    buffer_clear(&server->name);
    buffer_append(&server->name, buffer_text(payload), payload->size);
    return 0;
}

static int respond(FILE *out, struct server *server, const uint8_t *request,
                   const struct buffer *payload, struct error *err)
{
    SCOPED(buffer) answer = {0};
    struct error failure;
    uint8_t header[8];
    const bool failed = obey(&answer, server, request, payload, &failure) < 0;

    if (failed) {
        const struct record record = {
            .what = failure.what, .cause = failure.cause, .hint = failure.hint};

        if (keep(server, record, err) < 0)
            return ERR_IO;
        buffer_clear(&answer);
        buffer_printf(&answer, "the model stopped: %s: %s", failure.what, failure.cause);
    }
    bytes_put(header, 4, failed);
    bytes_put(header + 4, 4, (uint32_t)answer.size);
    if (fwrite(header, sizeof header, 1, out) != 1 ||
        fwrite(buffer_text(&answer), 1, answer.size, out) != answer.size || fflush(out) != 0)
        return error_errno(err, "cannot answer the harness");
    return process_check_interrupt(err);
}

static int serve(FILE *in, FILE *out, struct server *server, struct error *err)
{
    uint8_t header[16];
    int rc = 0;

    while (rc == 0 && fread(header, sizeof header, 1, in) == 1) {
        SCOPED(buffer) payload = {0};
        const uint32_t length = bytes_get(header + 12, 4);

        if (length > MOST_BYTES || fread(buffer_reserve(&payload, length), 1, length, in) != length)
            return error_set(err, ERR_INPUT, "it is too long, or cut off",
                             "only the harness calls this command, under --on-model",
                             "cannot read a request");
        payload.size = length;
        buffer_append(&payload, "", 0);
        rc = respond(out, server, header, &payload, err);
    }
    return rc;
}

int model_serve_card(FILE *in, FILE *out, const char *folder, struct error *err)
{
    SCOPED(arena) arena = {0};
    const char *path = fs_join(&arena, folder, clock_unique_id().text);
    struct server server = {.records = fopen(path, "wbxe")};

    if (!server.records)
        return error_errno(err, "cannot create '%s'", path);
    server.card = card_new(&(struct card_options){
        {.cycles = MOST_CYCLES, .poll = check_interrupt}, keep_launch, &server});

    const int rc = serve(in, out, &server, err);
    card_free(server.card);
    fclose(server.records);
    buffer_free(&server.name);
    buffer_free(&server.last);
    for (unsigned core = 0; core < CARD_CORES; core++)
        buffer_free(&server.elfs[core]);
    return rc;
}
