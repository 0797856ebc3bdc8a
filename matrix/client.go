// The matrix's client for the Go driver. With a second argument it is a worker, and inserts only there.
package main

import (
	"context"
	"log"
	"os"
	"os/exec"

	"go.mongodb.org/mongo-driver/bson"
	"go.mongodb.org/mongo-driver/mongo"
	"go.mongodb.org/mongo-driver/mongo/options"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	ctx := context.Background()
	client := must(mongo.Connect(ctx, options.Client().ApplyURI(os.Getenv("MATRIX_URI"))))
	defer client.Disconnect(ctx)
	db := client.Database(os.Args[1])
	document := bson.D{{Key: "a", Value: 1}, {Key: "b", Value: 2}}
	insert := func(collection string) { must(db.Collection(collection).InsertOne(ctx, document)) }
	if len(os.Args) > 2 {
		insert(os.Args[2])
		return
	}

	insert("one")
	must(db.Collection("many").InsertMany(ctx, []any{document, document}))
	must(db.Collection("raw").InsertOne(ctx, bson.Raw(must(bson.Marshal(document)))))
	command := bson.D{{Key: "insert", Value: "command"}, {Key: "documents", Value: bson.A{document}}}
	must(db.RunCommand(ctx, command).DecodeBytes())

	insert("worker_goroutine")
	done := make(chan struct{})
	go func() {
		insert("worker_goroutine")
		close(done)
	}()
	<-done

	insert("worker_process")
	must(exec.Command(must(os.Executable()), os.Args[1], "worker_process").Output())
}
