#include "gate/file_hosts.h"

#include "base/diag.h"
#include "store/meta.h"
#include "upstream/address.h"

#include <stdlib.h>

#define SCRATCH_MAX MIB
#define LABEL_MAX 63

struct file_hosts {
    pthread_mutex_t mutex; /* for adding; a slot below `count` never changes */
    atomic_size_t count;
    struct {
        struct endpoint endpoint;
        char text[ENDPOINT_TEXT_MAX];
    } slots[FILE_HOSTS_MAX];
};

struct file_hosts *file_hosts_new(const upstream_list *upstreams, struct err *err)
{
    struct file_hosts *all = calloc(upstreams->count + 1, sizeof *all);
    if (!all)
        err_no_memory(err);
    for (size_t i = 0; all && i < upstreams->count; i++)
        pthread_mutex_init(&all[i].mutex, NULL);
    return all;
}

static struct file_hosts *hosts_of(const struct gate *gate, const struct upstream *upstream)
{
    return &gate->file_hosts[upstream - gate->config.upstreams.items];
}

size_t file_hosts_count(const struct gate *gate, const struct upstream *upstream)
{
    return hosts_of(gate, upstream)->count;
}

struct endpoint file_hosts_at(const struct gate *gate, const struct upstream *upstream, size_t position)
{
    return hosts_of(gate, upstream)->slots[position].endpoint;
}

bool file_hosts_find(const struct gate *gate, const struct upstream *upstream, struct endpoint endpoint)
{
    for (size_t i = 0, count = file_hosts_count(gate, upstream); i < count; i++)
        if (endpoint_eq(file_hosts_at(gate, upstream, i), endpoint))
            return true;
    return false;
}

/* A line for each host. */
struct record {
    struct str key, text;
    alias_list hosts;
};

static bool read_record(struct db *db, struct arena *arena, const struct upstream *upstream,
                        struct record *out, struct err *err)
{
    *out = (struct record){ 0 };
    if (!arena_printf(arena, &out->key, err, META_FILE_HOSTS_PREFIX STR_FMT, STR_ARG(upstream->url.text)) ||
        !meta_get(db, arena, out->key.ptr, &out->text, err))
        return false;
    struct alias host = { 0 };
    for (struct str rest = out->text, line;
         out->hosts.count < FILE_HOSTS_MAX && str_next(&rest, '\n', &line);)
        if (endpoint_parse(line, &host.endpoint) && !LIST_PUSH(arena, &out->hosts, host, err))
            return false;
    return true;
}

bool file_hosts_read(struct store *store, struct arena *arena, const struct upstream *upstream,
                     alias_list *out, struct err *err)
{
    AUTO(store_return) struct loan loan = store_borrow(store, err);
    struct record record;
    if (!loan.db || !read_record(loan.db, arena, upstream, &record, err))
        return false;
    *out = record.hosts;
    return true;
}

static bool catch_up(struct gate *gate, const struct upstream *upstream, struct err *err)
{
    AUTO(arena_free) struct arena *arena = arena_new(SCRATCH_MAX, err);
    struct file_hosts *hosts = hosts_of(gate, upstream);
    alias_list stored;
    if (!arena || !file_hosts_read(gate->store, arena, upstream, &stored, err))
        return false;
    LOCK(&hosts->mutex);
    for (size_t i = hosts->count; i < stored.count; i = ++hosts->count) {
        struct endpoint endpoint = stored.items[i].endpoint;
        memcpy(hosts->slots[i].text, endpoint.host.ptr, endpoint.host.len);
        hosts->slots[i].endpoint =
            (struct endpoint){ { hosts->slots[i].text, endpoint.host.len }, endpoint.port };
    }
    return true;
}

void file_hosts_catch_up(struct gate *gate)
{
    struct err err;
    for (size_t i = 0; i < gate->config.upstreams.count; i++)
        if (!catch_up(gate, &gate->config.upstreams.items[i], &err))
            DIAG(DIAG_WARNING, "file-hosts-not-read", { "error", str_from(err.text) });
}

static bool store_host(struct store *store, struct arena *arena, const struct upstream *upstream,
                       struct endpoint endpoint, struct err *err)
{
    AUTO(store_return) struct loan loan = store_borrow(store, err);
    struct record record;
    if (!loan.db || !db_begin(loan.db, err) || !read_record(loan.db, arena, upstream, &record, err))
        return false;
    if (record.hosts.count == FILE_HOSTS_MAX || aliases_have(&record.hosts, endpoint))
        return true;
    struct buf text = buf_start(arena, SCRATCH_MAX);
    buf_add(&text, record.text);
    buf_add_endpoint(&text, endpoint);
    buf_addc(&text, '\n');
    return buf_finish(&text, &record.text, err) && meta_set(loan.db, record.key.ptr, record.text, err) &&
           db_commit(loan.db, err);
}

/* Empty for a public address, and for a name, which only a look-up could place. */
static struct str kind_of(struct str host)
{
    struct ip ip;
    return str_from(host_address(host_is_localhost(host) ? STR("127.0.0.1") : host, &ip) ? address_kind(ip)
                                                                                         : NULL);
}

/* For one malformed name in a CA's constraints, some clients reject all of its certificates. */
static bool fits_certificate(struct str host)
{
    struct ip ip;
    struct str label = STR_NONE;
    if (ip_parse(host, &ip))
        return true;
    if (host.len == HOST_NAME_LIMIT) /* the constraints also have it with a dot in front */
        return false;
    while (str_next(&host, '.', &label))
        if (label.len > LABEL_MAX || !str_is_word(label, "-_") || str_starts(label, "-") ||
            str_ends(label, "-"))
            return false;
    return label.len && !ascii_is_digit(*label.ptr);
}

/* A link that the gate would not follow by default must not use up a place, or get into a CA. */
static bool is_plausible(const struct upstream *upstream, const struct url *link)
{
    struct str kind = kind_of(link->host);
    return (link->secure || !upstream->url.secure) &&
           (!kind.len || str_eq(kind, kind_of(upstream->url.host)));
}

static bool learn(struct gate *gate, const struct package *package, const struct listed_file *file,
                  struct err *err)
{
    const struct upstream *upstream = package->subject.upstream;
    AUTO(arena_free) struct arena *arena = arena_new(SCRATCH_MAX, err);
    struct url url;
    struct endpoint endpoint;
    struct str path;
    if (!arena)
        return false;
    if (!url_resolve(arena, package->listing.link_base, file->link, &url, err) ||
        !endpoint_split_url(url.text, &endpoint, &path) || file_hosts_find(gate, upstream, endpoint) ||
        !is_plausible(upstream, &url) || !fits_certificate(endpoint.host))
        return true;
    return store_host(gate->store, arena, upstream, endpoint, err) && catch_up(gate, upstream, err);
}

void file_hosts_learn(struct gate *gate, const struct package *package, const struct listed_file *file)
{
    struct err err;
    if (file && file_hosts_count(gate, package->subject.upstream) < FILE_HOSTS_MAX &&
        !learn(gate, package, file, &err))
        DIAG(DIAG_WARNING, "file-host-not-kept", { "error", str_from(err.text) });
}
