/* What has been found out about files: inspections and stripped copies by the file's digest, provenance by
 * its place at an upstream. No pruning touches them. */
#pragma once

#include "model/examination.h"
#include "store/history.h"

struct inspection_row {
    struct str file;     /* its name; only where a package's rows are read */
    struct sha256 claim; /* of the inspector's version, and what the listing said */
    struct str text;     /* which the log may name as a record */
};
typedef LIST(struct inspection_row) inspection_rows;

/* ERR_NOT_FOUND if there is none. */
MUST_CHECK bool inspection_rows_get(struct db *, struct arena *, const struct sha256 *file,
                                    const struct sha256 *claim, struct str *text, struct err *);
MUST_CHECK bool inspection_rows_put(struct db *, const struct sha256 *file, const struct sha256 *claim,
                                    struct str text, struct err *);

struct copy_row {
    struct str file;
    struct copy copy;
};
typedef LIST(struct copy_row) copy_rows;

/* ERR_NOT_FOUND if none has been made. */
MUST_CHECK bool copy_rows_get(struct db *, const struct sha256 *original, struct copy *out, struct err *);
/* An earlier copy of that original stays, and `*copy` becomes it. */
MUST_CHECK bool copy_rows_add(struct db *, const struct sha256 *original, struct copy *copy, struct err *);

struct provenance_row {
    struct str file;
    struct sha256 basis; /* of what the listing said */
    struct sha256 trust;
    int64_t until_ms;
    struct str text;
};
typedef LIST(struct provenance_row) provenance_rows;

MUST_CHECK bool provenance_rows_put(struct db *, struct str origin, struct str package,
                                    const struct provenance_row *, struct err *);

/* All that is known about the files of one package. */
struct examination_rows {
    inspection_rows inspections;
    copy_rows copies;
    provenance_rows provenances;
};
MUST_CHECK bool examination_rows_of(struct db *, struct arena *, struct str origin, struct str package,
                                    struct examination_rows *out, struct err *);
