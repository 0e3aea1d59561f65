package resolve

import (
	"cmp"
	"maps"
	"slices"
)

// packing is a component as a problem of items and bins. It works on its own
// copy of the accounts. A vector has one amount for each resource, and before
// those the number of relationships.
type packing struct {
	*component
	resources []resource
	items     []*item
	// least is the least that any item takes of each resource.
	least []amount
	// spare is the room that items could still use, less what those yet to be
	// placed take. It has one vector for each depth of the search.
	spare [][]float64
	// tolerance covers the rounding in spare.
	tolerance []float64
	// held has the candidates that each group has.
	held map[tenancy]bool
}

type tenancy struct {
	group     *group
	candidate *candidate
}

type bin struct {
	slot *slot
	room []amount
	// Bins of one class are options for the same items.
	class int
	// grouped counts the members of groups in it.
	grouped int
	// watchers are the items that count on it to have room for them.
	watchers []*item
}

// kind is what the items of one ask share.
type kind struct {
	number         int
	options        []*bin
	plain, metered []amount
	// floor is the least that it takes of any bin.
	floor []amount
	// size is the greatest part that it takes of all the room for a resource.
	size float64
}

type item struct {
	*need
	*kind
	depth int
	// twin says that it could change places with the item before it.
	twin bool
	// bin is where it is, and choice the index of that among the options.
	bin    *bin
	choice int
}

func newPacking(c *component) *packing {
	k := &packing{component: c, held: map[tenancy]bool{}}
	for _, n := range c.needs {
		for _, part := range n.ask.demand.metered {
			if !slices.Contains(k.resources, part.resource) {
				k.resources = append(k.resources, part.resource)
			}
		}
	}
	bins := k.emptyBins()
	k.addItems(bins)
	k.measure(bins)
	slices.SortStableFunc(k.items, func(a, b *item) int {
		return cmp.Or(cmp.Compare(len(a.options), len(b.options)), cmp.Compare(b.size, a.size),
			cmp.Compare(a.number, b.number), cmp.Compare(a.source.rank, b.source.rank))
	})
	k.findSymmetries(bins)
	return k
}

func (k *packing) vector(portions []portion) []amount {
	v := make([]amount, 1+len(k.resources))
	v[0].whole = 1
	for _, part := range portions {
		v[1+slices.Index(k.resources, part.resource)] = part.amount
	}
	return v
}

// emptyBins returns the slots as they would be without the component's needs.
func (k *packing) emptyBins() map[*slot]*bin {
	bins := make(map[*slot]*bin, len(k.slots))
	for _, s := range k.slots {
		b := &bin{slot: s, room: k.vector(nil)}
		b.room[0].whole = int64(s.limit - s.taken)
		for i, r := range k.resources {
			if left := s.stock(r).left; left.whole >= 0 {
				b.room[1+i] = left
			}
		}
		bins[s] = b
	}
	for _, n := range k.needs {
		if n.slot != nil {
			bins[n.slot].change(k.vector(n.ask.demand.on(n.slot.candidate)), amount.plus)
		}
	}
	for _, b := range bins {
		b.room[0].whole = min(b.room[0].whole, int64(len(k.needs)))
	}
	return bins
}

func (k *packing) addItems(bins map[*slot]*bin) {
	kinds, groups := map[*ask]*kind{}, map[*group]bool{nil: true}
	for _, n := range k.needs {
		if kinds[n.ask] == nil {
			kd := &kind{number: len(kinds), plain: k.vector(n.ask.demand.plain), metered: k.vector(n.ask.demand.metered)}
			for _, s := range k.options[n.ask] {
				kd.options = append(kd.options, bins[s])
			}
			kinds[n.ask] = kd
		}
		k.items = append(k.items, &item{need: n, kind: kinds[n.ask]})
		if !groups[n.group] {
			groups[n.group] = true
			for c := range n.group.holders {
				k.held[tenancy{n.group, c}] = true
			}
		}
	}
	for _, n := range k.needs {
		if n.slot != nil {
			delete(k.held, tenancy{n.group, n.slot.candidate})
		}
	}
}

// takes returns what an item of a kind takes of a bin.
func (kd *kind) takes(b *bin) []amount {
	if b.slot.candidate.GetMetered() {
		return kd.metered
	}
	return kd.plain
}

// measure works out the bounds on the whole, and the size of each kind.
func (k *packing) measure(bins map[*slot]*bin) {
	// What an item takes at least is its reservation too, if every bin is metered.
	floor := func(it *item) []amount { return it.plain }
	if !slices.ContainsFunc(k.slots, func(s *slot) bool { return !s.candidate.GetMetered() }) {
		floor = func(it *item) []amount { return it.metered }
	}
	k.least = slices.Clone(floor(k.items[0]))
	for _, it := range k.items {
		it.floor = floor(it)
		for i, a := range it.floor {
			if a.less(k.least[i]) {
				k.least[i] = a
			}
		}
	}
	room := make([]float64, len(k.least))
	for _, s := range k.slots {
		k.addUsable(room, bins[s], 1)
	}
	spare := slices.Clone(room)
	for _, it := range k.items {
		for i, a := range it.floor {
			spare[i] -= a.float()
			if i > 0 && room[i] > 0 {
				it.size = max(it.size, a.float()/room[i])
			}
		}
	}
	for _, total := range room {
		k.tolerance = append(k.tolerance, total*rounding)
	}
	k.spare = [][]float64{spare}
	for range k.items {
		k.spare = append(k.spare, make([]float64, len(spare)))
	}
}

// findSymmetries marks the items that are twins, and sorts the bins into classes.
func (k *packing) findSymmetries(bins map[*slot]*bin) {
	classes := 0
	// A candidate is special if some item treats it unlike the rest.
	special, offered, seen := map[*candidate]bool{}, map[*candidate]int{}, map[*kind]bool{}
	for _, s := range k.slots {
		offered[s.candidate]++
	}
	for at := range k.held {
		special[at.candidate] = true
	}
	for i, it := range k.items {
		it.depth = i
		special[it.source], special[it.preferred] = true, true
		for c := range it.excluded {
			special[c] = true
		}
		if i > 0 {
			last := k.items[i-1]
			it.twin = it.kind == last.kind && it.group == last.group && it.preferred == nil && last.preferred == nil &&
				maps.Equal(it.excluded, last.excluded) && (it.source == last.source || offered[it.source]+offered[last.source] == 0)
		}
		if seen[it.kind] {
			continue
		}
		seen[it.kind] = true
		split := map[int]int{}
		for _, b := range it.options {
			if split[b.class] == 0 {
				classes++
				split[b.class] = classes
			}
			b.class = split[b.class]
		}
	}
	grouped := slices.ContainsFunc(k.needs, func(n *need) bool { return n.group != nil })
	for _, s := range k.slots {
		if special[s.candidate] || grouped && offered[s.candidate] > 1 {
			classes++
			bins[s].class = classes
		}
	}
}
