#include "isolate/channel.h"

#include "base/buf.h"

#include <sys/socket.h>

#define MESSAGE_MAX (256 * MIB)

typedef LIST(char *) word_list;

static bool broken(struct err *err)
{
    return err_set(err, ERR_SYSTEM, "the isolated process ended before it was ready");
}

static bool send_all(int channel, const char *bytes, size_t size, struct err *err)
{
    for (ssize_t count; size; bytes += count, size -= (size_t)count)
        if ((count = send(channel, bytes, size, MSG_NOSIGNAL)) < 0)
            return broken(err);
    return true;
}

static bool receive_all(int channel, char *bytes, size_t size, struct err *err)
{
    for (ssize_t count; size; bytes += count, size -= (size_t)count)
        if ((count = recv(channel, bytes, size, 0)) <= 0)
            return broken(err);
    return true;
}

bool channel_send_words(struct arena *arena, int channel, char *const words[], struct err *err)
{
    struct buf message = buf_start(arena, MESSAGE_MAX);
    struct str bytes;
    for (; *words; words++)
        buf_add(&message, (struct str){ *words, strlen(*words) + 1 });
    return buf_finish(&message, &bytes, err) &&
           send_all(channel, (char *)&bytes.len, sizeof bytes.len, err) &&
           send_all(channel, bytes.ptr, bytes.len, err);
}

char **channel_receive_words(struct arena *arena, int channel, struct err *err)
{
    size_t size;
    char *bytes;
    word_list words = { 0 };
    if (!receive_all(channel, (char *)&size, sizeof size, err) ||
        !(bytes = ARENA_NEW(arena, char, size + 1, err)) || !receive_all(channel, bytes, size, err))
        return NULL;
    for (char *word = bytes; word < bytes + size; word += strlen(word) + 1)
        if (!LIST_PUSH(arena, &words, word, err))
            return NULL;
    return LIST_PUSH(arena, &words, NULL, err) ? words.items : NULL;
}

/* Two words each: the kind's digit followed by the path, and the text. */
bool channel_send_layers(struct arena *arena, int channel, const layer_list *layers, struct err *err)
{
    word_list words = { 0 };
    for (size_t i = 0; i < layers->count; i++) {
        const struct layer *layer = &layers->items[i];
        struct str place;
        if (!arena_printf(arena, &place, err, "%d%s", layer->kind, layer->path) ||
            !LIST_PUSH(arena, &words, (char *)place.ptr, err) ||
            !LIST_PUSH(arena, &words, (char *)(layer->text ? layer->text : ""), err))
            return false;
    }
    return LIST_PUSH(arena, &words, NULL, err) && channel_send_words(arena, channel, words.items, err);
}

bool channel_receive_layers(struct arena *arena, int channel, layer_list *out, struct err *err)
{
    char **words = channel_receive_words(arena, channel, err);
    for (; words && words[0] && words[1]; words += 2) {
        struct layer layer = { (enum layer_kind)(words[0][0] - '0'), words[0] + 1, words[1] };
        if (!LIST_PUSH(arena, out, layer, err))
            return false;
    }
    return words;
}

union descriptor_room {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(int))];
};

void channel_answer(int channel, int listener, const struct err *failure)
{
    union descriptor_room room = {
        .header = { .cmsg_len = CMSG_LEN(sizeof listener), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS }
    };
    struct msghdr message = { .msg_iov = &(struct iovec){ (void *)failure, sizeof *failure },
                              .msg_iovlen = 1 };
    if (listener >= 0) {
        memcpy(room.bytes + CMSG_LEN(0), &listener, sizeof listener);
        message.msg_control = &room;
        message.msg_controllen = sizeof room;
    }
    sendmsg(channel, &message, MSG_NOSIGNAL);
}

bool channel_await_answer(int channel, int *listener, struct err *err)
{
    union descriptor_room room;
    struct msghdr message = {
        .msg_iov = &(struct iovec){ err, sizeof *err },
        .msg_iovlen = 1,
        .msg_control = &room,
        .msg_controllen = sizeof room,
    };
    if (recvmsg(channel, &message, MSG_WAITALL | MSG_CMSG_CLOEXEC) != sizeof *err ||
        message.msg_flags & MSG_CTRUNC)
        return broken(err);
    if (message.msg_controllen)
        memcpy(listener, room.bytes + CMSG_LEN(0), sizeof *listener);
    return message.msg_controllen;
}
