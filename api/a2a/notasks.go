package a2a

import (
	"context"
	"fmt"
	"iter"

	protocol "github.com/a2aproject/a2a-go/v2/a2a"
)

// The rest of the protocol, for an agent without tasks, streams or push notifications.

var (
	errNoTask   = fmt.Errorf("%w: this agent answers with messages, and has no tasks", protocol.ErrTaskNotFound)
	errNoStream = fmt.Errorf("%w: this agent does not stream; send a plain message", protocol.ErrUnsupportedOperation)
)

func noStream(yield func(protocol.Event, error) bool) { yield(nil, errNoStream) }

func (skill) GetTask(context.Context, *protocol.GetTaskRequest) (*protocol.Task, error) {
	return nil, errNoTask
}

func (skill) CancelTask(context.Context, *protocol.CancelTaskRequest) (*protocol.Task, error) {
	return nil, errNoTask
}

func (skill) ListTasks(context.Context, *protocol.ListTasksRequest) (*protocol.ListTasksResponse, error) {
	return &protocol.ListTasksResponse{Tasks: []*protocol.Task{}}, nil
}

func (skill) SendStreamingMessage(context.Context, *protocol.SendMessageRequest) iter.Seq2[protocol.Event, error] {
	return noStream
}

func (skill) SubscribeToTask(context.Context, *protocol.SubscribeToTaskRequest) iter.Seq2[protocol.Event, error] {
	return noStream
}

func (skill) GetTaskPushConfig(context.Context, *protocol.GetTaskPushConfigRequest) (*protocol.PushConfig, error) {
	return nil, protocol.ErrPushNotificationNotSupported
}

func (skill) ListTaskPushConfigs(context.Context, *protocol.ListTaskPushConfigRequest) (*protocol.ListTaskPushConfigResponse, error) {
	return nil, protocol.ErrPushNotificationNotSupported
}

func (skill) CreateTaskPushConfig(context.Context, *protocol.PushConfig) (*protocol.PushConfig, error) {
	return nil, protocol.ErrPushNotificationNotSupported
}

func (skill) DeleteTaskPushConfig(context.Context, *protocol.DeleteTaskPushConfigRequest) error {
	return protocol.ErrPushNotificationNotSupported
}

func (skill) GetExtendedAgentCard(context.Context, *protocol.GetExtendedAgentCardRequest) (*protocol.AgentCard, error) {
	return nil, protocol.NewError(protocol.ErrUnsupportedOperation, "this agent has no extended card")
}
