package knowledge

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/callflow/callflow/internal/adapter/guard"
)

const (
	// maxBatch is what Hugging Face's embedding server takes by default, the least of the usual ones.
	maxBatch      = 32
	batchTimeout  = time.Minute
	maxReplyBytes = 16 << 20
)

// An Embedder is a server with OpenAI's embeddings route. The operator has chosen it, so no guard stands before it.
type Embedder struct{ BaseURL, Model, Key string }

// embed returns a vector of length 1 for each text.
func (e *Embedder) embed(ctx context.Context, texts []string) ([][]float32, error) {
	body, err := e.post(ctx, map[string]any{"model": e.Model, "input": texts, "encoding_format": "float"})
	if err != nil {
		return nil, fmt.Errorf("the embeddings server: %s", guard.Describe(err))
	}
	var reply struct {
		Data []struct {
			Index     int
			Embedding []float32
		}
	}
	_ = json.Unmarshal(body, &reply) // what is lacking shows below
	vectors := make([][]float32, len(texts))
	for _, item := range reply.Data {
		if 0 <= item.Index && item.Index < len(vectors) {
			vectors[item.Index] = unit(item.Embedding)
		}
	}
	if slices.ContainsFunc(vectors, func(vector []float32) bool { return len(vector) == 0 }) {
		return nil, errors.New("the embeddings server did not give a vector for each text")
	}
	return vectors, nil
}

func (e *Embedder) post(ctx context.Context, payload any) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, batchTimeout)
	defer cancel()
	body, err := json.Marshal(payload)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, strings.TrimRight(e.BaseURL, "/")+"/embeddings", bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if e.Key != "" {
		request.Header.Set("Authorization", "Bearer "+e.Key)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("HTTP %d", response.StatusCode)
	}
	return guard.ReadBody(response.Body, maxReplyBytes)
}

func unit(vector []float32) []float32 {
	if length := float32(math.Sqrt(float64(dot(vector, vector)))); length > 0 {
		for i := range vector {
			vector[i] /= length
		}
	}
	return vector
}
