"""Trains a small convolutional network for a few steps."""

from tinygrad import Context, Tensor, nn

Tensor.manual_seed(1)
convolution, linear = nn.Conv2d(1, 4, 3), nn.Linear(4 * 7 * 7, 10)
optimizer = nn.optim.SGD(nn.state.get_parameters([convolution, linear]), lr=0.05)
images, labels = Tensor.rand(16, 1, 16, 16).realize(), Tensor.randint(16, high=10).realize()
with Context(TRAINING=1):
    for _ in range(3):
        optimizer.zero_grad()
        scores = linear(convolution(images).relu().max_pool2d().flatten(1))
        loss = scores.sparse_categorical_crossentropy(labels).backward()
        optimizer.step()
        print(f"{loss.item():.4f}")
