<?php

// The PHP SDK as a client under test: it calls the tool "next" until that says "done",
// and passes each sampling request on to the kit's model.

use Composer\InstalledVersions;
use Mcp\Client;
use Mcp\Client\Handler\Request\SamplingCallbackInterface;
use Mcp\Client\Handler\Request\SamplingRequestHandler;
use Mcp\Client\Transport\HttpTransport;
use Mcp\Client\Transport\StdioTransport;
use Mcp\Exception\SamplingException;
use Mcp\Schema\ClientCapabilities;
use Mcp\Schema\Content\TextContent;
use Mcp\Schema\Enum\ProtocolVersion;
use Mcp\Schema\Request\CreateSamplingMessageRequest;
use Mcp\Schema\Result\CreateSamplingMessageResult;
use Symfony\Component\HttpClient\HttpClient;
use Symfony\Contracts\HttpClient\HttpClientInterface;

require __DIR__.'/vendor/autoload.php';

const EXIT_UNSUPPORTED = 77;

final class AskModel implements SamplingCallbackInterface
{
    public function __construct(private HttpClientInterface $http, private string $url)
    {
    }

    // The SDK has no event loop: its handlers block.
    public function __invoke(CreateSamplingMessageRequest $request): CreateSamplingMessageResult
    {
        $reply = $this->http->request('POST', $this->url, [
            'headers' => ['Content-Type' => 'application/json'],
            'body' => json_encode($request->jsonSerialize()['params'], JSON_THROW_ON_ERROR),
        ])->toArray();
        if (isset($reply['error'])) {
            throw new SamplingException($reply['error']['message'], $reply['error']['code']);
        }

        return CreateSamplingMessageResult::fromArray($reply['result']);
    }
}

$kit = json_decode(getenv('MCP_CONFORMANCE_CONTEXT'), true, flags: JSON_THROW_ON_ERROR);
$capabilities = ClientCapabilities::fromArray($kit['capabilities']);
// ClientCapabilities drops what the SDK cannot declare.
if ('2025-11-25' !== getenv('MCP_CONFORMANCE_PROTOCOL_VERSION')
    || $kit['capabilities'] != json_decode(json_encode($capabilities), true)) {
    exit(EXIT_UNSUPPORTED);
}

$builder = Client::builder()
    ->setClientInfo('php', InstalledVersions::getPrettyVersion('mcp/sdk'))
    ->setProtocolVersion(ProtocolVersion::V2025_11_25)
    ->setCapabilities($capabilities);
if ($capabilities->sampling) {
    $builder->addRequestHandler(new SamplingRequestHandler(new AskModel(HttpClient::create(), $kit['model'])));
}
$client = $builder->build();
// HttpTransport needs a PSR-18 client that streams responses, as Symfony's does.
$client->connect(isset($kit['url'])
    ? new HttpTransport($kit['url'])
    : new StdioTransport($kit['command'][0], array_slice($kit['command'], 1)));

$arguments = [];
for ($i = 0; $i < $kit['maxCalls']; ++$i) {
    try {
        $first = $client->callTool('next', $arguments)->content[0] ?? null;
        if ($first instanceof TextContent && 'done' === $first->text) {
            break;
        }
        $arguments = [];
    } catch (Throwable $e) {
        $arguments = ['error' => $e->getMessage()];
    }
}
$client->disconnect();
