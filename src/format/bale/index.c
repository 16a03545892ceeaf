#include "format/bale/index.h"

struct bale_index_node {
    atomic_long references;
    bool is_leaf;
    bale_pointer pointers[BALE_FANOUT]; /* null where there is a child in memory */
    union {
        bale_index_node *children[BALE_FANOUT];
        bale_extent *extents[BALE_FANOUT][2];
    };
};

typedef bale_index_node node;

/* Where a subtree hangs: in the index, or in a node. */
typedef struct place {
    bale_pointer *pointer;
    node **node;
} place;

static place place_of(bale_subtree *subtree) { return (place){&subtree->pointer, &subtree->node}; }

static int64_t tail_start(int64_t slots) { return bale_max(slots - 1, 0) & -BALE_FANOUT; }

/* Of the tree. A leaf has the height 0. */
static int height_for(int64_t slots) {
    int height = 0;
    while (tail_start(slots) > (int64_t)BALE_FANOUT << BALE_FANOUT_BITS * height)
        height++;
    return height;
}

static int digit(int64_t slot, int height) {
    return (int)(slot >> BALE_FANOUT_BITS * height & (BALE_FANOUT - 1));
}

static node *retain(node *self) {
    if (self)
        atomic_fetch_add_explicit(&self->references, 1, memory_order_relaxed);
    return self;
}

static void release(node *self) {
    if (!self || atomic_fetch_sub(&self->references, 1) != 1)
        return;
    for (int i = 0; i < BALE_FANOUT; i++) {
        if (self->is_leaf) {
            bale_extent_release(self->extents[i][0]);
            bale_extent_release(self->extents[i][1]);
        } else {
            release(self->children[i]);
        }
    }
    bale_free(self);
}

bale_chunk_index bale_index_retain(const bale_chunk_index *index) {
    retain(index->tree.node);
    retain(index->tail.node);
    return *index;
}

void bale_index_release(const bale_chunk_index *index) {
    release(index->tree.node);
    release(index->tail.node);
}

static bale_status load(bale_file_page **page, bale_file *file, bale_pointer pointer,
                        bale_error *error) {
    BALE_TRY(bale_pointer_check(pointer, BALE_PAGE_INDEX, bale_page_head(BALE_FANOUT), error));
    return bale_piece_load(page, file, pointer, BALE_PAGE_INDEX, error);
}

bale_status bale_index_find(bale_index_run *run, bale_index_path *path,
                            const bale_chunk_index *index, bale_file *file, int64_t slot,
                            bale_error *error) {
    const bool in_tail = slot >= tail_start(index->slots);
    bale_subtree at = in_tail ? index->tail : index->tree;
    *run = (bale_index_run){0};
    for (int height = in_tail ? 0 : height_for(index->slots); at.node || at.pointer.size;
         height--) {
        if (!at.node && !bale_same_piece(path->sources[height], at.pointer)) {
            path->sources[height] = (bale_pointer){0};
            BALE_TRY(load(&path->pages[height], file, at.pointer, error));
            path->sources[height] = at.pointer;
        }
        const int i = digit(slot, height);
        const bale_pointer *pointers = at.node ? at.node->pointers : path->pages[height]->pointers;
        const int64_t count = at.node ? BALE_FANOUT : path->pages[height]->count;
        if (i >= count)
            break;
        if (height == 0) {
            *run = (bale_index_run){pointers + i, NULL, count - i};
            if (at.node)
                run->extents = (bale_extent *const(*)[2])at.node->extents + i;
            break;
        }
        at = (bale_subtree){pointers[i], at.node ? at.node->children[i] : NULL};
    }
    return BALE_OK;
}

void bale_index_path_free(const bale_index_path *path) {
    for (int height = 0; height < BALE_MAX_HEIGHT; height++)
        bale_free(path->pages[height]);
}

/* Puts a node there that no other version has. */
static bale_status make_own(place at, bool is_leaf, bale_file *file, bale_error *error) {
    node *old = *at.node, *own;
    if (old && atomic_load(&old->references) == 1)
        return BALE_OK;
    bale_file_page *page = NULL;
    bale_status status = at.pointer->size ? load(&page, file, *at.pointer, error) : BALE_OK;
    if (status == BALE_OK && (status = BALE_NEW(own, file->context, 1, error)) == BALE_OK) {
        own->references = 1;
        own->is_leaf = is_leaf;
        if (page)
            memcpy(own->pointers, page->pointers, (size_t)page->count * sizeof *own->pointers);
        for (int i = 0; old && i < BALE_FANOUT; i++) {
            own->pointers[i] = old->pointers[i];
            if (is_leaf) {
                own->extents[i][0] = bale_extent_retain(old->extents[i][0]);
                own->extents[i][1] = bale_extent_retain(old->extents[i][1]);
            } else {
                own->children[i] = retain(old->children[i]);
            }
        }
        release(old);
        *at.node = own;
        *at.pointer = (bale_pointer){0};
    }
    bale_free(page);
    return status;
}

/* The place of a slot's leaf in the tree, below nodes that may be changed. */
static bale_status reach(place *at, bale_chunk_index *index, int height, bale_file *file,
                         int64_t slot, bale_error *error) {
    for (*at = place_of(&index->tree); height > 0; height--) {
        BALE_TRY(make_own(*at, false, file, error));
        node *own = *at->node;
        *at = (place){&own->pointers[digit(slot, height)], &own->children[digit(slot, height)]};
    }
    return BALE_OK;
}

bale_status bale_index_set(bale_chunk_index *index, bale_file *file, int64_t slot,
                           bale_index_entry entry, bale_error *error) {
    place at = place_of(&index->tail);
    if (slot < tail_start(index->slots))
        BALE_TRY(reach(&at, index, height_for(index->slots), file, slot, error));
    BALE_TRY(make_own(at, true, file, error));
    node *leaf = *at.node;
    leaf->pointers[digit(slot, 0)] = entry.table;
    for (int i = 0; i < 2; i++) {
        bale_extent *former = leaf->extents[digit(slot, 0)][i];
        leaf->extents[digit(slot, 0)][i] = bale_extent_retain(entry.extents[i]);
        bale_extent_release(former);
    }
    return BALE_OK;
}

static void move(place to, place from) {
    const bale_subtree moved = {*from.pointer, *from.node};
    *from.pointer = (bale_pointer){0};
    *from.node = NULL;
    release(*to.node);
    *to.pointer = moved.pointer;
    *to.node = moved.node;
}

static bool is_null(bale_subtree subtree) { return !subtree.node && !subtree.pointer.size; }

bale_status bale_index_resize(bale_chunk_index *index, bale_file *file, int64_t slots,
                              bale_error *error) {
    const int64_t from = tail_start(index->slots), to = tail_start(slots);
    const place tree = place_of(&index->tree), tail = place_of(&index->tail);
    const int wanted = height_for(slots);
    int height = height_for(index->slots);
    place at;
    index->slots = slots;
    for (; height < wanted && !is_null(index->tree); height++) {
        bale_subtree above = {0};
        BALE_TRY(make_own(place_of(&above), false, file, error));
        move((place){above.node->pointers, above.node->children}, tree);
        index->tree = above;
    }
    if (to > from && !is_null(index->tail)) {
        BALE_TRY(reach(&at, index, wanted, file, from, error));
        move(at, tail);
    } else if (to < from) {
        BALE_TRY(reach(&at, index, height, file, to, error));
        move(tail, at);
    }
    for (; height > wanted; height--) {
        BALE_TRY(make_own(tree, false, file, error));
        move(tree, (place){index->tree.node->pointers, index->tree.node->children});
    }
    return BALE_OK;
}

static bale_subtree child_of(const node *self, int i) {
    return (bale_subtree){self->pointers[i], self->is_leaf ? NULL : self->children[i]};
}

int64_t bale_subtree_total(bale_subtree subtree) {
    int64_t total = (int64_t)subtree.pointer.total;
    for (int i = 0; subtree.node && i < BALE_FANOUT; i++)
        total = bale_size_add(total, bale_subtree_total(child_of(subtree.node, i)));
    return total;
}

bale_pointer bale_subtree_write(bale_appender *out, bale_subtree subtree) {
    if (!subtree.node)
        return subtree.pointer;
    bale_pointer pointers[BALE_FANOUT];
    int64_t count = 0;
    for (int i = 0; i < BALE_FANOUT; i++)
        if ((pointers[i] = bale_subtree_write(out, child_of(subtree.node, i))).size)
            count = i + 1;
    if (!count)
        return (bale_pointer){0};
    bale_append_number(out, count);
    bale_append_bytes(out, pointers, count * (int64_t)sizeof *pointers);
    return bale_append_finish(out, BALE_PAGE_INDEX);
}
