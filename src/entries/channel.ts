export { attachChannel, type ChannelOptions, type Transport } from '../channels/attach-channel.js';
