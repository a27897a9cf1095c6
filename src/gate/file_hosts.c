#include "gate/file_hosts.h"

#include "base/diag.h"
#include "store/meta.h"
#include "store/news.h"
#include "upstream/address.h"

#include <stdlib.h>

#define SCRATCH_MAX MIB
#define KEPT_MEMORY_MAX (64 * MIB)
#define LABEL_MAX 63

struct file_hosts {
    pthread_mutex_t mutex;      /* for catching up */
    struct arena *arena;        /* also keeps forgotten hosts, which a reader may still have */
    _Atomic int64_t generation; /* the cache's, when the store was read */
    atomic_size_t count;
    const struct endpoint *_Atomic slots[FILE_HOSTS_MAX];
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

void file_hosts_free(struct file_hosts *all, const upstream_list *upstreams)
{
    for (size_t i = 0; all && i < upstreams->count; i++)
        arena_free(all[i].arena);
    free(all);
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
    return *hosts_of(gate, upstream)->slots[position];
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

static bool fill_slot(struct file_hosts *hosts, size_t position, struct endpoint endpoint, struct err *err)
{
    const struct endpoint *before = hosts->slots[position];
    if (before && endpoint_eq(*before, endpoint))
        return true;
    if (!hosts->arena && !(hosts->arena = arena_new(KEPT_MEMORY_MAX, err)))
        return false;
    struct endpoint *kept = ARENA_NEW(hosts->arena, struct endpoint, 1, err);
    if (!kept || !arena_copy(hosts->arena, endpoint.host, &endpoint.host, err))
        return false;
    *kept = endpoint;
    hosts->slots[position] = kept;
    return true;
}

/* The store is read under the lock, so that an earlier reading cannot land after a later one. */
static bool catch_up(struct gate *gate, const struct upstream *upstream, struct err *err)
{
    AUTO(arena_free) struct arena *arena = arena_new(SCRATCH_MAX, err);
    struct file_hosts *hosts = hosts_of(gate, upstream);
    alias_list stored;
    LOCK(&hosts->mutex);
    int64_t generation = store_counters(gate->store)->cache_generation;
    if (!arena || !file_hosts_read(gate->store, arena, upstream, &stored, err))
        return false;
    for (size_t i = 0; i < stored.count; i++)
        if (!fill_slot(hosts, i, stored.items[i].endpoint, err))
            return false;
    hosts->count = stored.count;
    hosts->generation = generation;
    return true;
}

bool file_hosts_are_current(const struct gate *gate)
{
    int64_t generation = store_counters(gate->store)->cache_generation;
    for (size_t i = 0; i < gate->config.upstreams.count; i++)
        if (gate->file_hosts[i].generation != generation)
            return false;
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
    if (!file_hosts_are_current(gate))
        file_hosts_catch_up(gate);
    if (file && file_hosts_count(gate, package->subject.upstream) < FILE_HOSTS_MAX &&
        !learn(gate, package, file, &err))
        DIAG(DIAG_WARNING, "file-host-not-kept", { "error", str_from(err.text) });
}

bool file_hosts_forget(struct store *store, struct err *err)
{
    AUTO(store_return) struct loan loan = store_borrow(store, err);
    return loan.db && db_begin(loan.db, err) && meta_remove_all(loan.db, META_FILE_HOSTS_PREFIX, err) &&
           news_commit(store, loan.db, NEWS_OF_PACKAGES, err);
}
