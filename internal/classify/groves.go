package classify

import "encoding/binary"

// compiled is a [Forest] laid out for speed.
type compiled []grove

// grove is a few trees whose leaves are added in one pass over the blocks.
type grove struct {
	questions [groveTrees][Depth]question
	// leaves has those of one tree after another, and then room for any byte to be an index without a check.
	leaves [(groveTrees-1)*leafCount + 256]int32
}

const groveTrees = 4

// question is a [Split] for eight blocks at once. Its addend carries into the top bit of each byte that passes.
type question struct {
	feature uint8
	addend  uint64
}

// compile fills up the last grove with trees that add nothing.
func (f Forest) compile() compiled {
	groves := make(compiled, (len(f)+groveTrees-1)/groveTrees)
	for t := range f {
		g, k := &groves[t/groveTrees], t%groveTrees
		for depth, split := range f[t].Splits {
			g.questions[k][depth] = question{uint8(split.Feature), uint64(0x80-split.Least) * everyByte}
		}
		for i, leaf := range f[t].Leaves {
			g.leaves[k*leafCount+i] = int32(leaf)
		}
	}
	return groves
}

// answers has a leaf's index for each block of a batch.
type answers [batchBlocks]uint8

// add is [Forest.Add] for the first blocks, which are those of a batch.
func (c compiled) add(odds []int32, features *batch) {
	odds = odds[:min(len(odds), batchBlocks)]
	var leaves [groveTrees]answers
	for g := range c {
		for k := range leaves {
			leaves[k].ask(&c[g].questions[k], features, len(odds)/lanes)
		}
		c[g].addLeaves(odds, &leaves)
	}
}

// ask puts a tree's questions to so many eights of blocks.
func (a *answers) ask(q *[Depth]question, b *batch, eights int) {
	f0, f1, f2, f3, f4, f5 := &b[q[0].feature], &b[q[1].feature], &b[q[2].feature], &b[q[3].feature], &b[q[4].feature], &b[q[5].feature]
	for i := range f0[:eights] {
		bits := (f0[i] + q[0].addend) & topBits
		bits = bits>>1 | (f1[i]+q[1].addend)&topBits
		bits = bits>>1 | (f2[i]+q[2].addend)&topBits
		bits = bits>>1 | (f3[i]+q[3].addend)&topBits
		bits = bits>>1 | (f4[i]+q[4].addend)&topBits
		bits = bits>>1 | (f5[i]+q[5].addend)&topBits
		binary.LittleEndian.PutUint64(a[i*lanes:i*lanes+lanes], bits>>(8-Depth))
	}
}

// addLeaves would have to keep its counter in memory if it were inlined.
//
//go:noinline
func (g *grove) addLeaves(odds []int32, a *[groveTrees]answers) {
	leaves := &g.leaves
	for i := range a[0][:len(odds)] {
		odds[i] += leaves[a[0][i]] + leaves[leafCount+int(a[1][i])] +
			leaves[2*leafCount+int(a[2][i])] + leaves[3*leafCount+int(a[3][i])]
	}
}
