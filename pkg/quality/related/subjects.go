package related

// fewestSubjects is the least number of ancestors by which rows are grouped. A handful of
// ancestors, such as a few branches, would leave nothing to hold out.
const fewestSubjects = 50

// subjects groups the rows of a table by the ancestor that leaves the fewest groups, as long as
// those are enough. It returns nil if no rows have one in common.
func (s *study) subjects(t int) (best [2][]int32) {
	const deepest, mostPaths = 4, 64
	type path struct {
		table, depth int
		rows         [2][]int32
	}
	fewest := s.sides[0].Rows[t].Len
	paths := []path{{table: t}}
	for n := 0; n < min(len(paths), mostPaths) && paths[n].depth < deepest; n++ {
		from := paths[n]
		for k, key := range s.Tables[from.table].ForeignKeys {
			if s.copies[key.Parent] || key.Parent == from.table {
				continue
			}
			next := path{table: key.Parent, depth: from.depth + 1}
			for side, d := range s.sides {
				next.rows[side] = follow(from.rows[side], d.Rows[from.table].Parents[k])
			}
			paths = append(paths, next)
			if groups, count := number(next.rows[0]); count < fewest && (count >= fewestSubjects || next.depth == 1 && best[0] == nil && count >= 10) {
				best[0], fewest = groups, count
				best[1], _ = number(next.rows[1])
			}
		}
	}
	return best
}

// follow returns the parent of each of some rows, or −1. Rows that are nil stand for all.
func follow(rows, parents []int32) []int32 {
	if rows == nil {
		return parents
	}
	above := make([]int32, len(rows))
	for i, row := range rows {
		if above[i] = -1; row >= 0 {
			above[i] = parents[row]
		}
	}
	return above
}

// number numbers some ancestors from 0, and counts them. A row that has none is a group of its own.
func number(ancestors []int32) (groups []int32, count int) {
	groups, seen := make([]int32, len(ancestors)), map[int32]int32{}
	for i, ancestor := range ancestors {
		group, ok := seen[ancestor]
		if !ok || ancestor < 0 {
			group, count = int32(count), count+1
			seen[ancestor] = group
		}
		groups[i] = group
	}
	return groups, count
}
