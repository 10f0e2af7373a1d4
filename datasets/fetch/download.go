package fetch

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/jlaffaye/ftp"
)

// idleTimeout is how long a server may stay silent.
const idleTimeout = time.Minute

var errAddress = errors.New("the address is not a valid http, https or ftp one")

// downloadFolder belongs to one address, so that a download never resumes from another's bytes.
func (o Options) downloadFolder(source string) string {
	sum := sha256.Sum256([]byte(redact(source)))
	return filepath.Join(o.Folder, fmt.Sprintf(".download-%x", sum[:8]))
}

func (o Options) dropDownloads(sources []string) {
	for _, source := range sources {
		_ = os.RemoveAll(o.downloadFolder(source)) // what stays only takes space
	}
}

// download returns a local copy of source. It goes on from where an earlier try stopped, and
// tries again for as long as each try gets further.
func (o Options) download(source string) (local string, err error) {
	if !isRemote(source) {
		_, err := os.Stat(source)
		return source, err
	}
	address, err := url.Parse(source)
	if err != nil || openers[address.Scheme] == nil || !filepath.IsLocal(path.Base(address.Path)) {
		return "", errAddress
	}
	local = filepath.Join(o.downloadFolder(source), path.Base(address.Path))
	if _, err := os.Stat(local); err == nil {
		return local, nil
	}
	if err := os.MkdirAll(filepath.Dir(local), 0o777); err != nil {
		return "", err
	}
	partial, err := os.OpenFile(local+".part", os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return "", err
	}
	defer partial.Close()
	have, err := partial.Seek(0, io.SeekEnd)
	if err != nil {
		return "", err
	}
	for furthest := have; ; furthest = have {
		have, err = o.resume(address, partial, have)
		if err == nil {
			return local, cmp.Or(partial.Close(), os.Rename(partial.Name(), local))
		}
		if have <= furthest {
			return "", fmt.Errorf("%w (run again to resume, or give a mirror or a local archive with --from)", err)
		}
	}
}

// transfer is a file on its way, from the byte start.
type transfer struct {
	io.ReadCloser
	start, total int64
}

var openers = map[string]func(ctx context.Context, address *url.URL, from int64) (transfer, error){
	"http": openHTTP, "https": openHTTP, "ftp": openFTP,
}

// resume makes one try, and returns how many bytes the file then has.
func (o Options) resume(address *url.URL, file *os.File, have int64) (int64, error) {
	ctx, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	silence := time.AfterFunc(idleTimeout, func() { cancel(fmt.Errorf("the server was silent for %s", idleTimeout)) })
	defer silence.Stop()
	t, err := openers[address.Scheme](ctx, address, have)
	if err != nil {
		return have, cmp.Or(context.Cause(ctx), err)
	}
	set, finish := o.Progress(path.Base(address.Path), t.total)
	defer finish()
	have = t.start
	counted := watchedReader{io.LimitReader(t, maxPartBytes-have), func(n int, _ error) {
		silence.Reset(idleTimeout)
		have += int64(n)
		set(have)
	}}
	if err := file.Truncate(t.start); err != nil {
		return t.start, err // cancel ends the transfer
	}
	n, err := io.Copy(io.NewOffsetWriter(file, t.start), counted)
	err = cmp.Or(context.Cause(ctx), err, t.Close())
	if err == nil && have < t.total {
		err = io.ErrUnexpectedEOF
	}
	return t.start + n, err
}

func openHTTP(ctx context.Context, address *url.URL, from int64) (transfer, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return transfer{}, errAddress
	}
	// A range also keeps the client from unpacking an archive that the server calls gzip-encoded.
	request.Header.Set("Range", fmt.Sprintf("bytes=%d-", from))
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return transfer{}, errors.Unwrap(err) // without the address, which may hold a token
	}
	switch status := response.StatusCode; {
	case status == http.StatusOK:
		return transfer{response.Body, 0, max(0, response.ContentLength)}, nil
	case status == http.StatusPartialContent && strings.HasPrefix(response.Header.Get("Content-Range"), fmt.Sprintf("bytes %d-", from)):
		_, length, _ := strings.Cut(response.Header.Get("Content-Range"), "/")
		t := transfer{ReadCloser: response.Body, start: from}
		_, _ = fmt.Sscan(length, &t.total) // it may be *
		return t, nil
	case status == http.StatusRequestedRangeNotSatisfiable && from > 0:
		response.Body.Close()
		return openHTTP(ctx, address, 0)
	}
	response.Body.Close()
	return transfer{}, fmt.Errorf("the server answered %s", response.Status)
}

func openFTP(ctx context.Context, address *url.URL, from int64) (transfer, error) {
	// Files come from the server's own host, whatever it names, over connections that end with ctx.
	dial := func(network, target string) (net.Conn, error) {
		_, port, _ := net.SplitHostPort(target)
		connection, err := new(net.Dialer).DialContext(ctx, network, net.JoinHostPort(address.Hostname(), port))
		if err == nil {
			context.AfterFunc(ctx, func() { connection.Close() })
		}
		return connection, err
	}
	server, err := ftp.Dial(net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), "21")), ftp.DialWithDialFunc(dial))
	if err != nil {
		return transfer{}, err
	}
	password, _ := address.User.Password()
	if err := server.Login(cmp.Or(address.User.Username(), "anonymous"), cmp.Or(password, "anonymous")); err != nil {
		return transfer{}, err
	}
	total, _ := server.FileSize(address.Path) // not every server tells
	if total > 0 && from > total {
		from = 0
	}
	body, err := server.RetrFrom(address.Path, uint64(from))
	return transfer{body, from, total}, err
}
