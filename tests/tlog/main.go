// Command tlog checks Sandgate's log with Go's sumdb packages, which share no code with it.
//
//	tlog VKEY tiles DIR
//	tlog VKEY inclusion PROOF_FILE ENTRY
//	tlog VKEY consistency PROOF_FILE OLD_CHECKPOINT_FILE
//
// It prints the size of the tree that it verified, or else the fault, and then exits with 1.
package main

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"
)

const (
	tileHeight = 8
	tileWidth  = 1 << tileHeight
)

func openCheckpoint(key note.Verifier, text string) (tlog.Tree, error) {
	signed, err := note.Open([]byte(text), note.VerifierList(key))
	if err != nil {
		return tlog.Tree{}, err
	}
	origin, rest, _ := strings.Cut(signed.Text, "\n")
	if origin != key.Name() {
		return tlog.Tree{}, fmt.Errorf("the origin is %q", origin)
	}
	// ParseTree knows the origin of one log only.
	return tlog.ParseTree([]byte("go.sum database tree\n" + rest))
}

func readCheckpoint(key note.Verifier, path string) (tlog.Tree, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return tlog.Tree{}, err
	}
	return openCheckpoint(key, string(text))
}

// folder is a tlog.TileReader.
type folder string

func (folder) Height() int                     { return tileHeight }
func (folder) SaveTiles([]tlog.Tile, [][]byte) {}

// C2SP's paths are those of sumdb without the height, and with "entries" for "data".
func (dir folder) read(tile tlog.Tile) ([]byte, error) {
	path := strings.NewReplacer("tile/8/data/", "tile/entries/", "tile/8/", "tile/").Replace(tile.Path())
	return os.ReadFile(filepath.Join(string(dir), path))
}

func (dir folder) ReadTiles(tiles []tlog.Tile) (data [][]byte, err error) {
	data = make([][]byte, len(tiles))
	for i := 0; i < len(tiles) && err == nil; i++ {
		data[i], err = dir.read(tiles[i])
	}
	return data, err
}

// rebuilt is a tlog.HashReader for the tree that the entries give.
type rebuilt struct {
	size   int64
	stored []tlog.Hash
}

func (tree *rebuilt) ReadHashes(indexes []int64) (hashes []tlog.Hash, err error) {
	for _, index := range indexes {
		hashes = append(hashes, tree.stored[index])
	}
	return hashes, nil
}

func (tree *rebuilt) addBundle(bundle []byte) error {
	for len(bundle) > 0 {
		if len(bundle) < 2 || len(bundle) < 2+int(binary.BigEndian.Uint16(bundle)) {
			return errors.New("an entry is cut short")
		}
		end := 2 + int(binary.BigEndian.Uint16(bundle))
		hashes, err := tlog.StoredHashes(tree.size, bundle[2:end], tree)
		if err != nil {
			return err
		}
		tree.size, tree.stored, bundle = tree.size+1, append(tree.stored, hashes...), bundle[end:]
	}
	return nil
}

func rebuild(dir folder, head tlog.Tree) (*rebuilt, error) {
	tree := &rebuilt{}
	for _, tile := range tlog.NewTiles(tileHeight, 0, head.N) {
		if tile.L != 0 {
			continue
		}
		tile.L = -1
		bundle, err := dir.read(tile)
		if err == nil {
			err = tree.addBundle(bundle)
		}
		if err != nil {
			return nil, err
		}
		if tree.size != tile.N*tileWidth+int64(tile.W) {
			return nil, fmt.Errorf("%s does not have %d entries", tile.Path(), tile.W)
		}
	}
	if root, err := tlog.TreeHash(head.N, tree); err != nil || root != head.Hash {
		return nil, errors.New("the entries do not give the root")
	}
	return tree, nil
}

// checkTiles compares every tile with the one that the entries give, then reads them as a client does.
func checkTiles(key note.Verifier, dir folder) (tlog.Tree, error) {
	head, err := readCheckpoint(key, filepath.Join(string(dir), "checkpoint"))
	if err != nil {
		return head, err
	}
	tree, err := rebuild(dir, head)
	if err != nil {
		return head, err
	}
	for _, tile := range tlog.NewTiles(tileHeight, 0, head.N) {
		expected, _ := tlog.ReadTileData(tile, tree)
		if found, err := dir.read(tile); err != nil || string(found) != string(expected) {
			return head, fmt.Errorf("%s is not what the entries give", tile.Path())
		}
	}
	_, err = tlog.ProveRecord(head.N, 0, tlog.TileHashReader(head, dir))
	return head, err
}

// A proof's file has a header that ends in a number, a hash a line, an empty line and a checkpoint.
type proof struct {
	number int64
	hashes []tlog.Hash
	head   tlog.Tree
}

func readProof(key note.Verifier, path, header string) (found proof, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return found, err
	}
	body, checkpoint, _ := strings.Cut(string(text), "\n\n")
	if !strings.HasPrefix(body, header) {
		return found, fmt.Errorf("the proof does not start with %q", header)
	}
	lines := strings.Split(body[len(header):], "\n")
	if found.number, err = strconv.ParseInt(lines[0], 10, 64); err != nil {
		return found, err
	}
	for _, line := range lines[1:] {
		hash, err := tlog.ParseHash(line)
		if err != nil {
			return found, err
		}
		found.hashes = append(found.hashes, hash)
	}
	found.head, err = openCheckpoint(key, checkpoint)
	return found, err
}

func checkInclusion(key note.Verifier, path, entry string) (tlog.Tree, error) {
	p, err := readProof(key, path, "c2sp.org/tlog-proof@v1\nindex ")
	if err != nil {
		return p.head, err
	}
	return p.head, tlog.CheckRecord(p.hashes, p.head.N, p.head.Hash, p.number, tlog.RecordHash([]byte(entry)))
}

func checkConsistency(key note.Verifier, path, oldPath string) (tlog.Tree, error) {
	old, err := readCheckpoint(key, oldPath)
	if err != nil {
		return old, err
	}
	p, err := readProof(key, path, "old ")
	if err != nil {
		return p.head, err
	}
	return p.head, tlog.CheckTree(p.hashes, p.head.N, p.head.Hash, p.number, old.Hash)
}

func check(args []string) (tlog.Tree, error) {
	usage := errors.New("usage: tlog VKEY tiles DIR | inclusion PROOF ENTRY | consistency PROOF CHECKPOINT")
	if len(args) < 3 {
		return tlog.Tree{}, usage
	}
	key, err := note.NewVerifier(args[0])
	switch {
	case err != nil:
		return tlog.Tree{}, err
	case args[1] == "tiles":
		return checkTiles(key, folder(args[2]))
	case args[1] == "inclusion" && len(args) == 4:
		return checkInclusion(key, args[2], args[3])
	case args[1] == "consistency" && len(args) == 4:
		return checkConsistency(key, args[2], args[3])
	}
	return tlog.Tree{}, usage
}

func main() {
	head, err := check(os.Args[1:])
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	fmt.Println(head.N)
}
