/* Makes readdir list a folder in alphabetical order. Each call finds the first name after the last. */
#include <stddef.h>
#include <strings.h>

static struct judge_listing {
  DIR *dir;
  struct dirent last;
} judge_listings[64];

static inline struct judge_listing *judge_listing_of(DIR *dir) {
  struct judge_listing *own = judge_listings;
  while (own < judge_listings + 63 && own->dir != dir) own++;
  return own;
}

static inline struct dirent *judge_readdir(DIR *dir) {
  struct judge_listing *own = judge_listing_of(dir);
  struct dirent *entry, best;
  int has_best = 0;
  if (own->dir != dir) {
    own = judge_listing_of(NULL);
    own->dir = dir;
    own->last.d_name[0] = 0;
  }
  for (rewinddir(dir); (entry = readdir(dir));) {
    int is_later = strcasecmp(entry->d_name, own->last.d_name) > 0;
    if (is_later && (!has_best || strcasecmp(entry->d_name, best.d_name) < 0)) {
      best = *entry;
      has_best = 1;
    }
  }
  if (!has_best) {
    own->dir = NULL;
    return NULL;
  }
  own->last = best;
  return &own->last;
}

static inline int judge_closedir(DIR *dir) {
  judge_listing_of(dir)->dir = NULL;
  return closedir(dir);
}

#define readdir judge_readdir
#define closedir judge_closedir
