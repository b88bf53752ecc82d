package btree

import "encoding/binary"

// The first byte of a page. That of an interior page lacks the leaf bit.
const tableLeaf, indexLeaf, leafBit = 0x0d, 0x0a, 0x08

// A Tree is a table or an index that is being filled from left to right.
type Tree struct {
	file   *File
	root   uint32
	levels []*node // the open page of each, from the leaves up
	rowID  int64   // the last of a table
	cell   []byte
}

// Table returns the tree of an empty table, given its root page.
func (f *File) Table(root uint32) *Tree {
	return &Tree{file: f, root: root, levels: []*node{newNode(tableLeaf)}}
}

// Index returns the tree of an empty index, given its root page.
func (f *File) Index(root uint32) *Tree {
	return &Tree{file: f, root: root, levels: []*node{newNode(indexLeaf)}}
}

// AddRow adds a row to a table. Its number must be greater than those before.
func (t *Tree) AddRow(rowID int64, r *Record) {
	const most, least = PageSize - 35, (PageSize-12)*32/255 - 23 // bytes of a payload that stay on its page
	size := r.size()
	t.cell = r.appendTo(appendVarint(appendVarint(t.cell[:0], uint64(size)), uint64(rowID)))
	if size > most {
		local := least + (size-least)%(PageSize-4)
		if local > most {
			local = least
		}
		cut := len(t.cell) - size + local
		t.cell = binary.BigEndian.AppendUint32(t.cell[:cut], t.file.overflow(t.cell[cut:]))
	}
	t.add(0, t.cell)
	t.rowID = rowID
}

// MaxEntryColumns is the most whole numbers in an entry of an index. So few never overflow a page.
const MaxEntryColumns = 64

// AddEntry adds an entry to an index. It must sort after those before.
func (t *Tree) AddEntry(r *Record) {
	t.cell = r.appendTo(appendVarint(t.cell[:0], uint64(r.size())))
	t.add(0, t.cell)
}

func (t *Tree) add(level int, cell []byte) {
	n := t.levels[level]
	if !n.fits(cell) {
		t.split(level)
	}
	n.add(cell)
}

// split writes a full page, and gives the level above a cell that points to it. The leaves of a
// table keep all their cells. Any other page gives up its last, which then divides it from the next.
func (t *Tree) split(level int) {
	n := t.levels[level]
	up, right := make([]byte, 4, 32), uint32(0)
	switch n.kind {
	case tableLeaf:
		up = appendVarint(up, uint64(t.rowID))
	case indexLeaf:
		up = append(up, n.pop()...)
	default:
		last := n.pop()
		up, right = append(up, last[4:]...), binary.BigEndian.Uint32(last)
	}
	binary.BigEndian.PutUint32(up, t.file.append(n.seal(right)))
	if n.reset(); level+1 == len(t.levels) {
		t.levels = append(t.levels, newNode(n.kind&^leafBit))
	}
	t.add(level+1, up)
}

// Finish writes the open pages, the highest of them as the root.
func (t *Tree) Finish() {
	var right uint32
	top := len(t.levels) - 1
	for _, n := range t.levels[:top] {
		right = t.file.append(n.seal(right))
	}
	t.file.note(t.file.file.WriteAt(t.levels[top].seal(right)[:], int64(t.root-1)*PageSize))
}

// A node is a page in the making. The offsets of its cells grow from its header, and the cells from its end.
type node struct {
	page       [PageSize]byte
	kind       byte
	header     int // its size
	low, high  int // the bounds of the free space
	lastLength int
}

func newNode(kind byte) *node {
	n := &node{kind: kind, header: 8}
	if kind&leafBit == 0 {
		n.header = 12
	}
	n.reset()
	return n
}

func (n *node) reset() { n.low, n.high = n.header, PageSize }

func (n *node) fits(cell []byte) bool { return n.low+2+len(cell) <= n.high }

func (n *node) add(cell []byte) {
	n.high, n.lastLength = n.high-len(cell), len(cell)
	copy(n.page[n.high:], cell)
	binary.BigEndian.PutUint16(n.page[n.low:], uint16(n.high))
	n.low += 2
}

// pop takes back the last cell, which is valid until the page is sealed.
func (n *node) pop() []byte {
	n.low, n.high = n.low-2, n.high+n.lastLength
	return n.page[n.high-n.lastLength : n.high]
}

// seal writes the header. Right is the last child of an interior page.
func (n *node) seal(right uint32) *[PageSize]byte {
	clear(n.page[n.low:n.high])
	n.page[0] = n.kind
	binary.BigEndian.PutUint16(n.page[3:], uint16((n.low-n.header)/2))
	binary.BigEndian.PutUint16(n.page[5:], uint16(n.high))
	if n.kind&leafBit == 0 {
		binary.BigEndian.PutUint32(n.page[8:], right)
	}
	return &n.page
}
