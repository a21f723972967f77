package bucket

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
)

// An object is fetched in blocks: one at first, and more at a time while it is read in order.
const (
	blockSize   = 128 << 10
	mostAtATime = 16
	// The SDK tries a request again, but not an answer that breaks off.
	bodyTries = 3
)

type blockKey struct {
	object
	etag        string
	size, index int64
}

// file is an object as it was when it was opened.
type file struct {
	*io.SectionReader
	client *client
	object object
	info   *info

	next, run int64 // the block after those that were last fetched, and how many those were
}

func (c *client) open(o object) (fs.File, error) {
	about, err := c.lookUp(o, func() (*info, error) { // the first block comes with the answer, and is all of most documents
		about, text, err := c.get(o, nil, 0, blockSize)
		if err == nil {
			c.blocks.Add(blockKey{o, about.etag, about.size, 0}, text)
		}
		return about, err
	})
	if err != nil {
		return nil, err
	}
	f := &file{client: c, object: o, info: about}
	f.SectionReader = io.NewSectionReader(readerAt(f.readAt), 0, about.size)
	return f, nil
}

type readerAt func([]byte, int64) (int, error)

func (read readerAt) ReadAt(into []byte, offset int64) (int, error) { return read(into, offset) }

func (f *file) Stat() (fs.FileInfo, error) { return f.info, nil }
func (f *file) Close() error               { return nil }

// readAt is asked only for what is within the size.
func (f *file) readAt(into []byte, offset int64) (n int, err error) {
	for n < len(into) {
		at := offset + int64(n)
		block, err := f.block(at / blockSize)
		if err != nil {
			return n, err
		}
		n += copy(into[n:], block[at%blockSize:])
	}
	return n, nil
}

func (f *file) block(index int64) ([]byte, error) {
	key := blockKey{f.object, f.info.etag, f.info.size, index}
	if block, kept := f.client.blocks.Get(key); kept {
		return block, nil
	}
	if f.run = min(2*f.run, mostAtATime); index != f.next || f.run == 0 {
		f.run = 1
	}
	f.next = index + f.run
	var etag *string
	if !strings.HasSuffix(f.object.key, ".log") && f.info.etag != "" { // a log's new copy begins as the old one did
		etag = &f.info.etag
	}
	from, to := index*blockSize, min(f.next*blockSize, f.info.size)
	_, text, err := f.client.get(f.object, etag, from, to)
	if errors.Is(err, fs.ErrNotExist) || err == nil && int64(len(text)) < to-from {
		err = errChanged
	}
	if err != nil {
		return nil, err
	}
	for block := range slices.Chunk(text, blockSize) {
		f.client.blocks.Add(key, slices.Clone(block))
		key.index++
	}
	return text[:min(len(text), blockSize)], nil
}

// get fetches as much of a range as the object has.
func (c *client) get(o object, etag *string, from, to int64) (*info, []byte, error) {
	request := &s3.GetObjectInput{Bucket: &o.bucket, Key: &o.key, IfMatch: etag, Range: new(fmt.Sprintf("bytes=%d-%d", from, to-1))}
	for range bodyTries {
		reply, err := c.api.GetObject(context.Background(), request)
		if statusOf(err) == http.StatusRequestedRangeNotSatisfiable { // as for an empty object
			return &info{name: path.Base(o.key)}, nil, nil
		}
		if err != nil {
			return nil, nil, explain(err)
		}
		size := aws.ToInt64(reply.ContentLength)
		if _, whole, isPart := strings.Cut(aws.ToString(reply.ContentRange), "/"); isPart {
			size, err = strconv.ParseInt(whole, 10, 64)
		} else if from > 0 {
			err = errors.ErrUnsupported
		}
		if err != nil {
			_ = reply.Body.Close()
			return nil, nil, errors.New("the server does not serve ranges of an object")
		}
		text := make([]byte, max(min(to, size)-from, 0))
		_, err = io.ReadFull(reply.Body, text)
		if _ = reply.Body.Close(); err == nil {
			return newInfo(path.Base(o.key), size, reply.LastModified, reply.ETag), text, nil
		}
	}
	return nil, nil, errors.New("the server's answer keeps breaking off; try again later")
}

// directory is listed only if it is read.
type directory struct {
	fsys    FS
	entries []fs.DirEntry
	listed  bool
}

func (d *directory) Stat() (fs.FileInfo, error) { return &info{name: ".", isDir: true}, nil }
func (d *directory) Read([]byte) (int, error)   { return 0, fs.ErrInvalid }
func (d *directory) Close() error               { return nil }

func (d *directory) ReadDir(n int) (entries []fs.DirEntry, err error) {
	if !d.listed {
		d.entries, err = d.fsys.ReadDir(".")
		d.listed = err == nil
	}
	if n <= 0 || err != nil {
		entries, d.entries = d.entries, nil
		return entries, err
	}
	if n = min(n, len(d.entries)); n == 0 {
		return nil, io.EOF
	}
	entries, d.entries = d.entries[:n], d.entries[n:]
	return entries, nil
}

type info struct {
	name, etag string
	size       int64
	time       time.Time
	isDir      bool
}

// newInfo keeps whole seconds, which are all that a header has.
func newInfo(name string, size int64, modified *time.Time, etag *string) *info {
	return &info{name: name, size: size, time: aws.ToTime(modified).Truncate(time.Second), etag: aws.ToString(etag)}
}

func (i *info) Name() string       { return i.name }
func (i *info) Size() int64        { return i.size }
func (i *info) ModTime() time.Time { return i.time }
func (i *info) IsDir() bool        { return i.isDir }
func (i *info) Sys() any           { return i.etag }

func (i *info) Mode() fs.FileMode {
	if i.isDir {
		return fs.ModeDir | 0o555
	}
	return 0o444
}
