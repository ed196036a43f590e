package record

import (
	"bytes"
	"crypto/sha256"
	"slices"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/tidwall/gjson"

	"github.com/callflow/callflow/flow"
)

const maxSharedFlows = 64

// A Parser reads many records, and compiles each of their flows once. It is safe for concurrent use.
type Parser struct {
	flows *lru.Cache[string, *flow.Flow]
}

// NewParser returns one that knows no flow yet.
func NewParser() *Parser {
	flows, _ := lru.New[string, *flow.Flow](maxSharedFlows) // the size is valid
	return &Parser{flows}
}

// Parse gives what [Parse] does.
func (p *Parser) Parse(data []byte) (*Record, error) {
	header, _, _ := bytes.Cut(data, []byte("\n"))
	files := gjson.GetBytes(header, "files")
	if !bytes.HasPrefix(header, []byte(opening)) || !bytes.HasSuffix(header, []byte(files.Raw+"}")) || !files.IsObject() {
		return Parse(data) // it is not as a recorder writes it
	}
	hash := sha256.Sum256(header[files.Index:])
	brief := slices.Concat(data[:files.Index], []byte("{}}"), data[len(header):])
	return p.ParseBrief(brief, string(hash[:]), func() ([]byte, error) { return data, nil })
}

// ParseBrief reads a record whose files are left out, and known by a key. It asks for the whole record if they are new.
func (p *Parser) ParseBrief(brief []byte, filesKey string, whole func() ([]byte, error)) (*Record, error) {
	key := filesKey + gjson.GetBytes(brief, "flow").Str
	if f, known := p.flows.Get(key); known {
		return parse(brief, f)
	}
	data, err := whole()
	if err != nil {
		return nil, err
	}
	record, err := Parse(data)
	if err == nil {
		p.flows.Add(key, record.Flow)
	}
	return record, err
}
