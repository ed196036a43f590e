package search

import (
	"cmp"
	"encoding/binary"
	"iter"
	"math/big"
	"math/bits"
	"slices"
)

// A row is the holdings of one variable that differ only in their value. In
// nobody's row the values are the starts. Rows and their values never change.
type row struct {
	start, owner int32
	values       *big.Int // a bit for each index
}

func rowOf(h holding) row {
	if h.owner == byNobody {
		return row{values: bitsOf(int(h.start))}
	}
	return row{h.start, h.owner, bitsOf(int(h.stored))}
}

func (r row) starts() iter.Seq[int] {
	if r.owner == byNobody {
		return indexesIn(r.values)
	}
	return slices.Values([]int{int(r.start)})
}

func compareRows(a, b row) int {
	return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.owner, b.owner))
}

func bitsOf(indexes ...int) *big.Int {
	set := new(big.Int)
	for _, index := range indexes {
		set.SetBit(set, index, 1)
	}
	return set
}

// bitsWhere is quicker than bitsOf for many indexes.
func bitsWhere(count int, keep func(index int) bool) *big.Int {
	words := make([]big.Word, count/bits.UintSize+1)
	for index := range count {
		if keep(index) {
			words[index/bits.UintSize] |= 1 << (index % bits.UintSize)
		}
	}
	return new(big.Int).SetBits(words)
}

func indexesIn(set *big.Int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for index := int(set.TrailingZeroBits()); index < set.BitLen(); index++ {
			if set.Bit(index) == 1 && !yield(index) {
				return
			}
		}
	}
}

// A setID names a set of holdings of one variable.
type setID = uint32

const emptySet setID = 0

// sets keeps each set once, and each result of an operation on one.
type sets struct {
	rows        [][]row
	ids         map[string]setID
	results     map[operation]setID
	unions      map[[2]setID]setID
	regressions map[regression]setID
}

type regression struct {
	operation
	wanted setID
}

// An operation is a filter or a change.
type operation struct {
	filter *filter
	change *change
	set    setID
	mode   mode
}

func newSets() *sets {
	return &sets{
		rows: [][]row{nil}, ids: map[string]setID{"": emptySet}, results: map[operation]setID{},
		unions: map[[2]setID]setID{}, regressions: map[regression]setID{},
	}
}

func (s *sets) of(rows []row) setID {
	slices.SortFunc(rows, compareRows)
	var merged []row
	for _, r := range rows {
		switch last := len(merged) - 1; {
		case r.values.Sign() == 0:
		case last >= 0 && compareRows(merged[last], r) == 0:
			merged[last].values = new(big.Int).Or(merged[last].values, r.values)
		default:
			merged = append(merged, r)
		}
	}
	var key []byte
	for _, r := range merged {
		values := r.values.Bytes()
		for _, number := range []int{int(r.start), int(r.owner), len(values)} {
			key = binary.AppendUvarint(key, uint64(number))
		}
		key = append(key, values...)
	}
	id, known := s.ids[string(key)]
	if !known {
		id = setID(len(s.rows))
		s.rows = append(s.rows, merged)
		s.ids[string(key)] = id
	}
	return id
}

// only returns the one holding of a set that has no other.
func (s *sets) only(set setID) holding {
	r := s.rows[set][0]
	value := int32(r.values.TrailingZeroBits())
	if r.owner == byNobody {
		return holding{start: value}
	}
	return holding{r.start, r.owner, value}
}

// within returns the part of a row that is in a set.
func (s *sets) within(set setID, r row) row {
	values := new(big.Int)
	if index, found := slices.BinarySearchFunc(s.rows[set], r, compareRows); found {
		values.And(r.values, s.rows[set][index].values)
	}
	return row{r.start, r.owner, values}
}

func (s *sets) intersection(a, b setID) setID {
	return s.of(each(s.rows[a], func(r row) row { return s.within(b, r) }))
}

// leadingTo returns the holdings of op's set that its change can turn into wanted ones.
func (s *sets) leadingTo(op operation, wanted setID) setID {
	key := regression{op, wanted}
	if result, known := s.regressions[key]; known {
		return result
	}
	var rows []row
	isWanted := func(r row) bool { return s.within(wanted, r).values.Sign() != 0 }
	for _, r := range s.rows[op.set] {
		e := op.change.effectOn(r.owner, op.mode)
		if e.stays {
			rows = append(rows, s.within(wanted, r))
		}
		for start := range r.starts() {
			switch {
			case !slices.ContainsFunc(e.replacements(start), isWanted):
			case r.owner == byNobody:
				rows = append(rows, rowOf(holding{start: int32(start)}))
			default:
				rows = append(rows, r)
			}
		}
	}
	s.regressions[key] = s.of(rows)
	return s.regressions[key]
}

func (s *sets) union(a, b setID) setID {
	union, known := s.unions[[2]setID{a, b}]
	if !known {
		union = s.of(slices.Concat(s.rows[a], s.rows[b]))
		s.unions[[2]setID{a, b}] = union
	}
	return union
}

func (s *Space) apply(op operation) setID {
	result, known := s.sets.results[op]
	if known {
		return result
	}
	var rows []row
	for _, r := range s.sets.rows[op.set] {
		if op.change != nil {
			rows = append(rows, op.change.rowsAfter(r, op.mode)...)
		} else {
			r.values = new(big.Int).And(r.values, op.filter.keeps)
			rows = append(rows, r)
		}
	}
	s.left -= len(rows)
	result = s.sets.of(rows)
	s.sets.results[op] = result
	return result
}
