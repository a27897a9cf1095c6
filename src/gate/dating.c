#include "gate/dating.h"

#include "gate/retrieval.h"

static bool read_dates(struct package *package, const struct document *document, struct err *err)
{
    struct page page = { .url = document->url, .body = document->body };
    return package->subject.ecosystem->read_dates(package->arena, &page, &package->listing, err) ||
           upstream_blame(package->subject.upstream, err);
}

static bool read_cached_dates(struct gate *gate, struct package *package, const struct sha256 *key,
                              struct err *err)
{
    PERMIT(&gate->heavy_work);
    AUTO(arena_free) struct arena *scratch = arena_new(SIZE_MAX, err);
    struct document cached;
    return scratch && document_read(gate->cache, scratch, key, &cached, err) &&
           read_dates(package, &cached, err);
}

static bool read_fetched_dates(struct gate *gate, struct package *package, struct retrieval *dates,
                               struct err *err)
{
    PERMIT(&gate->heavy_work);
    AUTO(arena_free) struct arena *scratch = arena_new(SIZE_MAX, err);
    return scratch && retrieval_read(scratch, dates, err) && read_dates(package, &dates->document, err);
}

bool dating_means_no_dates(long status)
{
    return (status >= 400 && status < 500 && status != 401 && status != 408 && status != 429) ||
           status == 501;
}

static bool ask_second_source(struct gate *gate, struct package *package, const struct sha256 *key,
                              struct err *err)
{
    const struct subject *subject = &package->subject;
    AUTO(arena_free) struct arena *scratch = arena_new(MIB, err);
    if (!scratch)
        return false;
    struct fetch_request request = {
        .upstream = subject->upstream,
        .accept = "application/json",
        .limit = gate->config.max_listing_size,
    };
    struct buf url = buf_start(scratch, URL_MAX);
    subject->ecosystem->add_dates_url(&url, subject->upstream->url.text, subject->name);
    AUTO(retrieval_end) struct retrieval dates = RETRIEVAL_NONE;
    if (!buf_finish(&url, &request.link, err) ||
        !retrieval_fetch(gate, scratch, request, DOCUMENT_DATES, &dates, err))
        return false;
    if (dates.status != 200 && !dating_means_no_dates(dates.status))
        return fetch_unexpected(subject->upstream, dates.status, err);

    size_t undated = listing_count_undated(&package->listing);
    if (!read_fetched_dates(gate, package, &dates, err))
        return false;
    /* Dates do not change, so an answer with none does not undo an earlier one. */
    bool told_nothing = listing_count_undated(&package->listing) == undated;
    return (told_nothing && read_cached_dates(gate, package, key, err)) || retrieval_keep(&dates, key, err);
}

static bool read_sightings(struct db *db, struct package *package, struct err *err)
{
    for (size_t i = 0; i < package->listing.files.count; i++) {
        struct listed_file *file = &package->listing.files.items[i];
        struct file_key key = package_file_key(package, file);
        if (file->date.source == DATE_UNKNOWN &&
            !history_get_sighting(db, &key, &file->digest, &file->date, err))
            return false;
    }
    return true;
}

static bool add_sightings(struct db *db, const struct package *package, int64_t now_ms, struct err *err)
{
    if (!db_begin(db, err))
        return false;
    for (size_t i = 0; i < package->listing.files.count; i++) {
        const struct listed_file *file = &package->listing.files.items[i];
        struct file_key key = package_file_key(package, file);
        if (file->date.source == DATE_UNKNOWN && !history_add_sighting(db, &key, &file->digest, now_ms, err))
            return false;
    }
    return db_commit(db, err);
}

/* Sightings are kept under every profile, so that they have aged by the time one asks for them. */
static bool date_by_sighting(struct gate *gate, struct package *package, struct err *err)
{
    AUTO(store_return) struct loan loan = store_borrow(gate->store, err);
    if (!loan.db || !read_sightings(loan.db, package, err))
        return false;
    return !listing_count_undated(&package->listing) ||
           (add_sightings(loan.db, package, gate_now(gate), err) && read_sightings(loan.db, package, err));
}

static bool is_earlier(struct date date, struct date other)
{
    if (other.source == DATE_UNKNOWN || other.source == DATE_BASELINE)
        return other.source == DATE_UNKNOWN;
    return date.source == DATE_BASELINE || date.ms < other.ms;
}

static bool date_by_second_source(struct gate *gate, struct package *package, bool may_fetch, struct err *err)
{
    struct sha256 key = subject_key(&package->subject, STR("dates"));
    if (!may_fetch)
        return read_cached_dates(gate, package, &key, err);
    /* If it is down, its last answer will do when that dates every file; the new listing may withdraw one. */
    struct err none_cached;
    return ask_second_source(gate, package, &key, err) ||
           (read_cached_dates(gate, package, &key, &none_cached) &&
            !listing_count_undated(&package->listing)) ||
           err_wrap(err, "the listing has no dates, and asking the legacy JSON API for them failed "
                         "(skip_legacy_api turns that off)");
}

bool package_date(struct gate *gate, struct package *package, bool may_fetch, struct err *err)
{
    const struct listing *listing = &package->listing;
    if (listing_count_undated(listing) && subject_has_second_source(&package->subject) &&
        !date_by_second_source(gate, package, may_fetch, err))
        return false;
    if (listing_count_undated(listing) && !date_by_sighting(gate, package, err))
        return false;

    for (size_t i = 0; i < listing->files.count; i++) {
        struct date date = listing->files.items[i].date;
        struct date *first = date.source == DATE_PUBLISHED ? &package->first_published : &package->first_seen;
        if (is_earlier(date, *first))
            *first = date;
    }
    return true;
}
