package resolve

import (
	"math"
	"slices"
)

// rounding is the relative error allowed in the bounds, which use floats.
const rounding = 1e-9

// place puts the items from some depth on into bins, and reports whether it could.
//
// Of solutions that differ only by exchanging twins, or bins that are alike, it
// looks at the first alone.
func (k *packing) place(depth int) bool {
	for i, spare := range k.spare[depth] {
		if spare < -k.tolerance[i] {
			return false
		}
	}
	if depth == len(k.items) {
		return true
	}
	if depth == 0 && slices.ContainsFunc(k.items, func(it *item) bool { return !it.twin && !k.watch(it) }) {
		return false
	}
	it, first := k.items[depth], 0
	if it.twin {
		first = k.items[depth-1].choice
	}
	if it.preferred != nil {
		k.steps -= len(it.options)
		for _, b := range it.options {
			if b.slot.candidate == it.preferred && k.admits(b, it) && k.try(it, b) {
				return true
			}
		}
	}
	var tried []*bin
	for it.choice = first; it.choice < len(it.options) && k.steps >= 0; it.choice++ {
		b := it.options[it.choice]
		if !k.admits(b, it) || b.slot.candidate == it.preferred {
			continue
		}
		if k.steps -= len(tried); slices.ContainsFunc(tried, b.alike) {
			continue
		}
		if k.try(it, b) {
			return true
		}
		tried = append(tried, b)
	}
	return false
}

// try puts an item in a bin, and takes it out again unless the rest can follow.
func (k *packing) try(it *item, b *bin) bool {
	spare := k.spare[it.depth+1]
	for i, a := range it.floor {
		spare[i] = k.spare[it.depth][i] + a.float()
	}
	k.addUsable(spare, b, -1)
	b.change(it.takes(b), amount.minus)
	k.addUsable(spare, b, 1)
	at := tenancy{it.group, b.slot.candidate}
	if it.bin = b; it.group != nil {
		k.held[at] = true
		b.grouped++
	}
	if k.rewatch(b, it.depth) && k.place(it.depth+1) {
		return true
	}
	if b.change(it.takes(b), amount.plus); it.group != nil {
		delete(k.held, at)
		b.grouped--
	}
	return false
}

func (k *packing) admits(b *bin, it *item) bool {
	k.steps--
	c := b.slot.candidate
	return b.holds(it.takes(b)) && !it.shuns(c) && (it.group == nil || !k.held[tenancy{it.group, c}])
}

// watch finds an item a bin that still admits it, starting with the last to fill.
func (k *packing) watch(it *item) bool {
	for _, b := range slices.Backward(it.options) {
		if k.steps >= 0 && k.admits(b, it) {
			b.watchers = append(b.watchers, it)
			return true
		}
	}
	return false
}

// rewatch reports whether each deeper item that counted on a bin still has one.
// Backtracking only makes room, so it need undo none of this.
func (k *packing) rewatch(b *bin, depth int) bool {
	k.steps -= len(b.watchers)
	for i := len(b.watchers) - 1; i >= 0; i-- {
		if it := b.watchers[i]; it.depth > depth && !k.admits(b, it) {
			if !k.watch(it) {
				return false
			}
			last := len(b.watchers) - 1
			b.watchers[i], b.watchers = b.watchers[last], b.watchers[:last]
		}
	}
	return true
}

// addUsable adds to a vector, or with a sign of -1 takes from it, as much of a
// bin's room as items could use.
func (k *packing) addUsable(sum []float64, b *bin, sign float64) {
	if !b.holds(k.least) {
		return
	}
	items := b.room[0].float()
	for i := 1; i < len(sum); i++ {
		room := b.room[i].float()
		if least := k.least[i].float(); least > 0 {
			items = min(items, math.Floor(room/least*(1+rounding)))
		}
		sum[i] += sign * room
	}
	sum[0] += sign * items
}

func (b *bin) holds(amounts []amount) bool {
	for i, a := range amounts {
		if b.room[i].less(a) {
			return false
		}
	}
	return true
}

func (b *bin) change(amounts []amount, by func(room, a amount) amount) {
	for i, a := range amounts {
		b.room[i] = by(b.room[i], a)
	}
}

// alike reports whether the items that remain cannot tell two bins apart.
func (b *bin) alike(other *bin) bool {
	if b.class != other.class || b.grouped+other.grouped > 0 || b.slot.candidate.GetMetered() != other.slot.candidate.GetMetered() {
		return false
	}
	counted := b.slot.limit != unbounded || other.slot.limit != unbounded
	return (!counted || b.room[0] == other.room[0]) && slices.Equal(b.room[1:], other.room[1:])
}
