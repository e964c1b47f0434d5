package client_test

import (
	"context"
	"fmt"
	"log"
	"net/url"

	"github.com/agentdex-project/agentdex/client"
)

func Example() {
	registry := client.Connection{Server: &url.URL{Scheme: "http", Host: "localhost:8080"}}.Client()
	var result client.SearchResult
	answer := client.Read(registry.Search(context.Background(), &client.SearchParams{Q: new("check an expense")}))
	if err := answer.Decode(&result); err != nil {
		log.Fatal(err)
	}
	for _, hit := range result.Agents {
		fmt.Println(hit.Name, hit.CardURL)
	}
}
