package studio

import (
	"net/http/httptest"
	"testing"

	"github.com/callflow/callflow/internal/serve/operator"
	"github.com/callflow/callflow/internal/serve/server"
	"github.com/callflow/callflow/internal/testkit"
	"github.com/callflow/callflow/internal/testkit/demoserver"
)

func TestToolsAreListedWithVariablesFromThePage(t *testing.T) {
	shop := httptest.NewServer(demoserver.Handler("shop-token"))
	defer shop.Close()
	flows := testkit.NewFolder(t)
	flows.Write("shop.yaml", `mcps: [{id: shop, url: "{{address}}", headers: {Authorization: "Bearer {{token}}"}}]
nodes: [{id: bye, type: end}]
`)
	const route = "agents/shop/mcp-tools"
	allowed := []string{shop.Listener.Addr().String()}
	complete := `{"server":"shop","variables":{"address":"` + shop.URL + `","token":"shop-token"}}`

	c := serve(flows, Options{}, &server.Env{AllowHosts: allowed})
	testkit.Equal(t, fetch[toolListing](c, "POST", route, `{"server":"shop"}`).Needs, []string{"address", "token"})
	testkit.Contains(t, c.expect(200, "POST", route, complete), `"get_order"`)
	c.expect(404, "POST", route, `{"server":"other"}`)

	guarded := serve(flows, Options{}, &server.Env{})
	testkit.Contains(t, guarded.expect(422, "POST", route, complete), "--allow-host")

	withSecret := serve(flows, Options{}, &server.Env{AllowHosts: allowed, Variables: operator.Variables{"token": "shop-token"}})
	testkit.Contains(t, withSecret.expect(422, "POST", route, complete), "holds a secret of the server's")
}
